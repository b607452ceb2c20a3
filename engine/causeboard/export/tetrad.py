"""Tetrad's text formats: a graph, and knowledge in both directions."""

import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from glob import escape
from itertools import permutations, product

from causeboard.errors import CauseboardError, unknown
from causeboard.knowledge import Edge, Knowledge
from causeboard.results.result import Reading, Result
from causeboard.tables.sources import Source, fetch
from causeboard.tables.text import as_utf8

_SECTIONS = ("addtemporal", "forbiddirect", "requiredirect", "forbiddengroup", "requiredgroup")
_WORD = re.compile(r'"[^"]*"|“[^”]*”|[^\s,;]+')
_TIER = re.compile(r"(\d{1,9})([*-]*)[:.)]?")
_ARROWS = ("->", "-->", "→")
_MOST_BYTES = 20_000_000


def tetrad_names(names: Iterable[str]) -> dict[str, str]:
    """Each name as Tetrad can hold it: distinct, and with no space, separator, quote or wildcard."""
    cleaned = {name: re.sub(r'[\s,;"“”*]|^[#/]', "_", name) for name in names}
    taken = {name for name, clean in cleaned.items() if name == clean}
    for name, clean in cleaned.items():
        while name != clean and cleaned[name] in taken:
            cleaned[name] += "_"
        taken.add(cleaned[name])
    return cleaned


def graph_text(result: Result, reading: Reading) -> str:
    names = tetrad_names(result.data.names)
    edges = [
        f"{number}. {names[edge.source]} {'-->' if edge.direction == 'firm' else '---'} {names[edge.target]}"
        for number, edge in enumerate(result.edges(**reading).itertuples(), 1)
    ]
    return "\n".join(["Graph Nodes:", ";".join(names.values()), "", "Graph Edges:", *edges, ""])


def write_knowledge(knowledge: Knowledge, columns: Sequence[str] = ()) -> str:
    """With the table's `columns`, a changed name cannot be mistaken for another column."""
    names = tetrad_names([*columns, *knowledge.names])
    forbidden = dict.fromkeys(knowledge.forbidden)
    lines = ["/knowledge", "addtemporal", ""]
    for number, tier in enumerate(knowledge.tiers, 1):
        closed = len(tier) > 1 and all(edge in forbidden for edge in permutations(tier, 2))
        for edge in permutations(tier, 2) if closed else ():
            del forbidden[edge]
        lines.append(f"{number}{'*' if closed else ''} {' '.join(names[name] for name in tier)}")
    for section, edges in (("forbiddirect", forbidden), ("requiredirect", knowledge.required)):
        lines += ["", section, *(f"{names[source]} {names[target]}" for source, target in edges)]
    return "\n".join([*lines, ""])


def read_knowledge(source: Source, columns: Sequence[str]) -> Knowledge:
    """The knowledge in a Tetrad file, under the names in `columns`."""
    content = fetch(source)[0]
    if len(content) > _MOST_BYTES:
        raise CauseboardError(f"A knowledge file can be at most {_MOST_BYTES // 10**6} MB. Is this the data?")
    parser = _Parser(list(map(str, columns)))
    for number, line in enumerate(as_utf8(content)[0].decode().splitlines(), 1):
        try:
            parser.read(line.strip())
        except CauseboardError as error:
            raise CauseboardError(f"Line {number} of the knowledge file: {error}") from None
    return parser.knowledge()


class _Parser:
    def __init__(self, columns: list[str]) -> None:
        self.columns = columns
        # Later spellings win: Tetrad's own dots for spaces, our changed names, then the names as they are.
        self.spellings = {name.replace(" ", "."): name for name in columns}
        self.spellings |= {" ".join(_words(name)): name for name in columns}
        self.spellings |= {changed: name for name, changed in tetrad_names(columns).items()}
        self.spellings |= {name: name for name in columns}
        self.spellings = {f'"{spelling}"': name for spelling, name in self.spellings.items()} | self.spellings
        self.longest = max((len(_words(name)) for name in columns), default=1)
        self.section = ""
        self.tiers: dict[int, list[str]] = {}
        self.flags: dict[int, str] = {}
        self.edges: dict[str, list[Edge]] = {"f": [], "r": []}
        self.group_causes: list[str] | None = None

    def read(self, line: str) -> None:
        words = _words(line)
        if not words or (line.startswith(("//", "#")) and (words[0] == "#" or words[0] not in self.spellings)):
            return
        heading = "".join(words).casefold().strip("/:")
        if heading == "knowledge" or heading in _SECTIONS:
            self._close_group()
            self.section = heading
        elif self.section == "addtemporal":
            self._tier(words)
        elif self.section.endswith("direct"):
            self._edge(words)
        elif self.section.endswith("group"):
            self._group(words)
        else:
            raise CauseboardError(f"Expected addtemporal, forbiddirect or requiredirect, not '{line[:40]}'.")

    def knowledge(self) -> Knowledge:
        if not self.section:
            raise CauseboardError("The knowledge file is empty. It should start with the line /knowledge.")
        self._close_group()
        forbidden = list(self.edges["f"])
        for number, tier in self.tiers.items():
            if "*" in self.flags[number]:
                forbidden += permutations(tier, 2)
            if "-" in self.flags[number]:
                beyond = [name for later, names in self.tiers.items() if later > number + 1 for name in names]
                forbidden += [edge for edge in product(tier, beyond) if edge[0] != edge[1]]
        return Knowledge([self.tiers[number] for number in sorted(self.tiers)], forbidden, self.edges["r"])

    def _tier(self, words: list[str]) -> None:
        start = _TIER.fullmatch(words[0])
        if not start:
            raise CauseboardError(f"A tier starts with its number, such as '1 age sex', not '{words[0]}'.")
        number, flags, words = int(start[1]), start[2], words[1:]
        if words[:1] == ["*"]:
            flags, words = flags + "*", words[1:]
        self.flags[number] = self.flags.get(number, "") + flags
        self.tiers[number] = list(dict.fromkeys([*self.tiers.get(number, []), *self._all(words)]))

    def _edge(self, words: list[str]) -> None:
        arrowless = [word for word in words if word in self.spellings or word not in _ARROWS]
        ends = list(self._named(arrowless))
        if len(ends) != 2 or (ends[0] == ends[1] and len(ends[0]) == 1):
            raise CauseboardError(f"An edge is a cause and then its effect, not '{' '.join(words)}'.")
        self._add(*ends)

    def _group(self, words: list[str]) -> None:
        if self.group_causes is None:
            self.group_causes = self._all(words)
        else:
            self._add(self.group_causes, self._all(words))
            self.group_causes = None

    def _close_group(self) -> None:
        if self.group_causes is not None:
            raise CauseboardError(f"In {self.section}, a line of causes needs a line of effects after it.")

    def _add(self, causes: list[str], effects: list[str]) -> None:
        self.edges[self.section[0]] += [edge for edge in product(causes, effects) if edge[0] != edge[1]]

    def _all(self, words: list[str]) -> list[str]:
        return [name for names in self._named(words) for name in names]

    def _named(self, words: list[str]) -> Iterator[list[str]]:
        """The columns that each name or wildcard stands for. A name may have been typed with its spaces."""
        while words:
            counts = [n for n in range(1, self.longest + 1) if " ".join(words[:n]) in self.spellings]
            count = min(max(counts, default=1), len(words))
            name = " ".join(words[:count])
            if count > 1 and all(word in self.spellings for word in words[:count]):
                raise CauseboardError(f"'{name}' could be one column or several. Put each name in quotes.")
            yield [self.spellings[name]] if counts else self._matching(name.strip('"'))
            words = words[count:]

    def _matching(self, wildcard: str) -> list[str]:
        glob = "*".join(escape(part) for part in wildcard.split("*"))
        found = [name for spelling, name in self.spellings.items() if fnmatchcase(spelling, glob)]
        if not found:
            raise unknown("column", wildcard, self.columns)
        return list(dict.fromkeys(found))


def _words(line: str) -> list[str]:
    """Words keep their quotes, so that a quoted one is never joined with its neighbour."""
    return [re.sub(r"^“(.*)”$", r'"\1"', word) for word in _WORD.findall(line)]
