const FADED = 0.3;
const LEGIBLE_SCALE = 0.75;
const LARGEST_SCALE = 1.5;
// The margins of two boxes and the slack in their bounds, on both sides.
const PADDING = 56;
const PAST_THE_CENTRE = { enabled: true, type: "curvedCW", roundness: 0.25 };

// Nodes and edges in vis-network, with physics off so that nothing moves unless the user moves it.
class Canvas {
  constructor(container, choose, moved) {
    this.nodes = new vis.DataSet();
    this.edges = new vis.DataSet();
    this.container = container;
    this.network = new vis.Network(container, { nodes: this.nodes, edges: this.edges }, { physics: false });
    this.network.on("click", ({ pointer }) => {
      const [node, edge] = [this.network.getNodeAt(pointer.DOM), this.network.getEdgeAt(pointer.DOM)];
      if (node !== undefined) choose([this.nodes.get(node).name]);
      else choose(edge === undefined ? [] : [this.edges.get(edge).source, this.edges.get(edge).target]);
    });
    this.network.on("dragEnd", ({ nodes }) => nodes.length && moved(this.positions(nodes)));
    this.network.on("resize", () => requestAnimationFrame(() => container.isConnected && this.network.body && this.fit()));
  }

  load({ nodes, options }) {
    this.network.setOptions({ ...options, interaction: { ...options.interaction, keyboard: false, tooltipDelay: 150 } });
    this.network.setOptions({ nodes: { scaling: { label: { drawThreshold: 2 } } } });
    const { factor = 1 } = this;
    Object.assign(this, { options, factor: 1 });
    this.magnify(factor);
    this.all = new Map(nodes.map((node) => [node.name, node]));
    this.edges.clear();
    this.nodes.clear();
  }

  // Draw only the columns in `places`, each where it says.
  place(places) {
    this.nodes.remove(this.nodes.getIds({ filter: (node) => !places.has(node.name) }));
    this.nodes.update([...places].map(([name, [x, y]]) => ({ ...this.all.get(name), x, y })));
  }

  show(edges, selected, centre) {
    const isChosen = (edge) => (selected.length === 1 ? [edge.source, edge.target].includes(selected[0]) : isEdge(edge, selected));
    const chosen = edges.filter(isChosen);
    // Links that have nothing to do with the selection fade.
    const drawn = edges.map((edge) => ({
      ...edge, hidden: false, smooth: centre === null ? edge.smooth : ![edge.source, edge.target].includes(centre) && PAST_THE_CENTRE,
      color: { ...edge.color, opacity: chosen.length && !isChosen(edge) ? FADED : 1 },
    }));
    const wanted = new Set(edges.map((edge) => edge.id));
    this.edges.remove(this.edges.getIds().filter((id) => !wanted.has(id)));
    this.edges.update(drawn.filter((edge) => this.edges.get(edge.id)?.color.opacity !== edge.color.opacity));
    const node = selected.length === 1 && this.nodes.get(this.all.get(selected[0])?.id ?? -1);
    const selection = { nodes: node ? [node.id] : [], edges: node ? [] : chosen.map((edge) => edge.id) };
    // Setting it repaints the whole canvas, even when it is as before.
    if (JSON.stringify(selection) !== JSON.stringify(this.network.getSelection())) this.network.setSelection(selection, { highlightEdges: false });
  }

  positions(ids) {
    const found = this.network.getPositions(ids);
    return ids.map((id) => [this.nodes.get(id).name, [found[id].x, found[id].y]]);
  }

  reveal(name) {
    if (this.network.getScale() < LEGIBLE_SCALE) this.network.focus(this.all.get(name).id, { scale: 0.9 });
  }

  zoom(factor) {
    if (factor) this.network.moveTo({ scale: this.network.getScale() * factor });
    else this.fit();
  }

  // The library's own fit leaves a wide margin, which costs large graphs their legibility.
  fit() {
    if (!this.nodes.length) return;
    this.magnify(1);
    const { scale } = this.framing();
    if (scale < LEGIBLE_SCALE) this.magnify(Math.min(LEGIBLE_SCALE / scale, this.roomToGrow()));
    if (scale > 0) this.network.moveTo(this.framing());
  }

  get boxes() {
    return this.nodes.getIds().map((id) => this.network.getBoundingBox(id));
  }

  framing() {
    const { boxes, container } = this;
    const span = (low, high) => [Math.min(...boxes.map((box) => box[low])), Math.max(...boxes.map((box) => box[high]))];
    const [[left, right], [top, bottom]] = [span("left", "right"), span("top", "bottom")];
    const scale = Math.min(LARGEST_SCALE, (container.clientWidth - 40) / (right - left), (container.clientHeight - 12) / (bottom - top));
    return { scale, position: { x: (left + right) / 2, y: (top + bottom) / 2 } };
  }

  // How many times larger every name can be before two touch. Margins do not grow.
  roomToGrow() {
    const boxes = this.boxes;
    const apart = (a, b, low, high) => (Math.abs(a[low] + a[high] - b[low] - b[high]) - PADDING) / (a[high] - a[low] + b[high] - b[low] - PADDING);
    const room = (a, index) => Math.min(...boxes.slice(0, index).map((b) => Math.max(apart(a, b, "left", "right"), apart(a, b, "top", "bottom"))));
    return Math.max(1, Math.min(...boxes.map(room)));
  }

  magnify(factor) {
    const { nodes, edges } = this.options;
    if (factor !== this.factor) {
      this.factor = factor;
      this.network.setOptions({ nodes: { font: { size: nodes.font.size * factor } }, edges: { font: { size: edges.font.size * factor } } });
    }
    this.network.redraw();
  }
}

// A column in the middle, what leads to it on an arc above, and the rest on an arc below.
function around(centre, edges) {
  const above = new Set(edges.filter((edge) => edge.target === centre).map((edge) => edge.source));
  const below = new Set(edges.filter((edge) => edge.source === centre && !above.has(edge.target)).map((edge) => edge.target));
  const longest = Math.min(24, Math.max(centre.length, ...[...above, ...below].map((name) => name.length)));
  const most = Math.max(above.size, below.size, 3);
  const [wide, high] = [(most * (40 + 9 * longest)) / 2.4, 70 + 26 * most];
  const arc = (names, side) => [...names].map((name, index) => {
    const angle = (Math.PI * (index + 0.5 + 0.12 * (names.size > 1))) / names.size;
    return [name, [Math.round(-wide * Math.cos(angle)), Math.round(side * high * Math.sin(angle))]];
  });
  return new Map([[centre, [0, 0]], ...arc(above, -1), ...arc(below, 1)]);
}
