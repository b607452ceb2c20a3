const LEGIBLE_CELL = 14;

// Causes down the side and effects along the top, both in causal order.
class Matrix {
  constructor(container, choose) {
    Object.assign(this, { container, choose });
  }

  load(names) {
    this.place = new Map(names.map((name, index) => [name, index + 2]));
    const label = (name, side, axis) =>
      element("button", {
        className: `name ${side}`, title: name, tabIndex: -1, style: `grid-${axis}: ${this.place.get(name)}`,
        onclick: () => this.choose([name]),
      }, name);
    this.labels = names.flatMap((name) => [label(name, "row", "row"), label(name, "column", "column")]);
    this.cells = element("div", { style: "display: contents" });
    this.grid = element("div", { className: "grid", style: `--size: ${names.length}` },
      element("div", { className: "corner" }, "effect →\ncause ↓"),
      element("div", { className: "lines" }), ...this.labels, this.cells);
    this.container.replaceChildren(this.grid);
    this.resize(Math.max(LEGIBLE_CELL, this.fitting));
  }

  show(edges, selected) {
    const cell = (edge, row, column) =>
      element("button", {
        className: `cell ${edge.dashes ? "dashed" : ""} ${isEdge(edge, selected) ? "chosen" : ""}`,
        title: edge.title, tabIndex: -1,
        style: `grid-area: ${this.place.get(row)} / ${this.place.get(column)}; --colour: ${edge.color.color ?? edge.color}`,
        onclick: () => this.choose([edge.source, edge.target]),
      }, edge.label ?? "");
    // A link with no direction fills both of its cells.
    this.cells.replaceChildren(...edges.flatMap((edge) => [
      cell(edge, edge.source, edge.target), ...(hasHead(edge) ? [] : [cell(edge, edge.target, edge.source)]),
    ]));
    for (const label of this.labels) label.classList.toggle("chosen", selected.includes(label.title));
  }

  reveal(name) {
    const at = (this.place.get(name) - 2) * this.size;
    this.container.scrollTo(at - this.container.clientWidth / 3, at - this.container.clientHeight / 3);
  }

  get fitting() {
    return (this.container.parentElement.clientHeight - 110) / this.place.size;
  }

  zoom(factor) {
    this.resize(factor ? this.size * factor + Math.sign(factor - 1) / 2 : this.fitting);
  }

  resize(size) {
    this.size = Math.min(34, Math.max(4, Math.round(size)));
    this.grid.style.setProperty("--cell", `${this.size}px`);
  }
}

function hasHead(edge) {
  return Boolean(edge.arrows?.to?.enabled ?? edge.arrows);
}

function isEdge(edge, selected) {
  return selected.length === 2 && selected.includes(edge.source) && selected.includes(edge.target);
}
