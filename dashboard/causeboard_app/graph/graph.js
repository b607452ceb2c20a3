// The controls and their state. The browser only compares the slider with thresholds that the engine sent.
class Graph {
  constructor(root) {
    this.find = (selector) => root.querySelector(selector);
    Object.assign(this, { root, mode: "graph", turn: 0, slider: this.find("#level") });
    this.canvas = new Canvas(this.find(".canvas"), (names) => this.choose(names), (places) => this.move(places));
    this.matrix = new Matrix(this.find(".matrix"), (names) => this.choose(names));
    this.listen();
  }

  listen() {
    const stage = this.find(".stage");
    this.slider.oninput = () => {
      this.dragging = true;
      this.view[this.data.slider.key] = this.data.slider.stops[this.slider.value];
      this.draw();
    };
    this.slider.onchange = this.slider.onpointerup = () => {
      if (!this.dragging) return;
      this.dragging = false;
      this.commit();
    };
    this.find(".correction").onchange = ({ target }) => {
      this.view.correction = target.value;
      this.commit();
    };
    this.find(".search").onchange = ({ target }) => this.search(target);
    this.find(".enlarge").onclick = () => (document.fullscreenElement ? document.exitFullscreen() : this.root.requestFullscreen());
    for (const button of this.root.querySelectorAll("[data-mode]")) button.onclick = () => this.switchTo(button.dataset.mode);
    for (const button of this.root.querySelectorAll("[data-zoom]")) button.onclick = () => this.surface.zoom(Number(button.dataset.zoom));
    stage.onkeydown = (event) => this.press(event);
    stage.addEventListener("pointerdown", () => stage.focus({ preventScroll: true }), true);
    // The wheel scrolls the page until the user turns to the graph.
    stage.addEventListener("wheel", (event) => event.ctrlKey || stage.matches(":focus-within") || event.stopPropagation(), true);
  }

  get surface() {
    return this.mode === "matrix" ? this.matrix : this.canvas;
  }

  get shown() {
    const { alpha, gap } = this.view;
    return this.data.network.edges.filter((edge) =>
      edge.gaps ? edge.gaps.includes(gap) : edge.shownFrom <= alpha && alpha < edge.shownBelow);
  }

  update(data, send) {
    const isNew = data.subject !== this.data?.subject;
    const isRedrawn = isNew || data.revision !== this.data.revision;
    Object.assign(this, { data, send });
    // An answer to an earlier change must not undo a later one.
    if (isNew || (data.turn >= this.turn && !this.dragging)) {
      Object.assign(this, { view: { ...data.view }, turn: Math.max(data.turn, this.turn) });
    }
    if (isNew) Object.assign(this, { moved: new Map(data.moved), centre: null, mode: this.mode === "near" ? "graph" : this.mode });
    if (isRedrawn) this.load();
    this.draw();
    if (isNew) this.canvas.fit();
    if (isDark(this.root) !== data.dark && data.turn >= this.turn) this.commit();
  }

  load() {
    const { network, order, slider, corrections, height } = this.data;
    this.root.style.setProperty("--height", `${height}px`);
    this.find(".reading").hidden = !slider;
    if (slider) {
      Object.assign(this.find(".level-name"), { textContent: slider.label, title: slider.help });
      this.slider.max = slider.stops.length - 1;
      this.find(".correction").hidden = slider.key !== "alpha";
      this.find(".correction").replaceChildren(...corrections.map(({ value, text }) => element("option", { value }, text)));
    }
    this.find("#names").replaceChildren(...order.map((value) => element("option", { value })));
    const widths = new Set(network.edges.map((edge) => edge.width)).size > 1 ? [element("span", {}, "Wider is stronger")] : [];
    this.find(".legend").replaceChildren(...network.legend.map(legendEntry), ...widths);
    this.canvas.load(network);
    this.matrix.load(order);
    this.arrange();
  }

  arrange() {
    const everyone = this.data.network.nodes.map(({ name, x, y }) => [name, this.moved.get(name) ?? [x, y]]);
    this.places = this.mode === "near" ? around(this.centre, this.shown) : new Map(everyone);
    this.canvas.edges.clear();
    this.canvas.place(this.places);
  }

  draw() {
    const { slider, corrections } = this.data;
    const shown = this.shown;
    this.find(".canvas").style.visibility = this.mode === "matrix" ? "hidden" : "";
    this.find(".matrix").hidden = this.mode !== "matrix";
    for (const button of this.root.querySelectorAll("[data-mode]")) button.ariaPressed = button.dataset.mode === this.mode;
    const placed = shown.filter(({ source, target }) => this.places.has(source) && this.places.has(target));
    this.surface.show(placed, this.view.selected, this.mode === "near" ? this.centre : null);
    if (!slider) return;
    const level = this.view[slider.key];
    const count = shown.filter((edge) => edge.kind !== "missed").length;
    if (!this.dragging) this.slider.value = slider.stops.findLastIndex((stop) => stop <= level);
    this.find("output").value = this.slider.ariaValueText = level < 1e-4 ? level.toExponential() : String(level);
    this.find(".count").textContent = `${count} link${count === 1 ? "" : "s"}`;
    this.find(".correction").value = this.view.correction;
    this.find(".correction").title = corrections.find(({ value }) => value === this.view.correction).help;
  }

  commit() {
    if (this.mode === "near") this.keepNeighbours();
    this.draw();
    this.send({
      ...this.view, subject: this.data.subject, turn: ++this.turn, dark: isDark(this.root),
      moved: [...this.moved], near: this.mode === "near" ? [...this.places] : null,
    });
  }

  // Lay the neighbourhood out again only when its members change, so that nodes moved within it stay put.
  keepNeighbours() {
    const members = [...around(this.centre, this.shown).keys()];
    if (String(members) === String([...this.places.keys()])) return;
    this.arrange();
    this.canvas.fit();
  }

  choose(selected) {
    this.view.selected = selected;
    if (selected.length === 1) this.centre = selected[0];
    this.find(".spoken").textContent = selected.join(" to ");
    this.commit();
  }

  move(places) {
    for (const [name, place] of places) {
      this.places.set(name, place);
      if (this.mode === "graph") this.moved.set(name, place);
    }
    this.commit();
  }

  switchTo(mode) {
    const busiest = () => {
      const ends = this.shown.flatMap(({ source, target }) => [source, target]);
      const links = (name) => ends.filter((end) => end === name).length;
      return this.data.order.reduce((best, name) => (links(name) > links(best) ? name : best));
    };
    this.mode = mode;
    if (mode === "near") this.view.selected = [(this.centre = this.view.selected.at(-1) ?? busiest())];
    this.arrange();
    this.commit();
    if (mode !== "matrix") this.canvas.fit();
    else if (this.view.selected.length) this.matrix.reveal(this.view.selected[0]);
  }

  search(box) {
    const typed = box.value.trim().toLowerCase();
    const { order } = this.data;
    const name = order.find((each) => each === box.value) ?? order.find((each) => each.toLowerCase() === typed)
      ?? order.find((each) => each.toLowerCase().includes(typed));
    box.ariaInvalid = name === undefined;
    if (!typed || name === undefined) return;
    this.choose([name]);
    if (this.mode !== "near") this.surface.reveal(name);
  }

  press(event) {
    const step = (choices, by) => {
      const at = choices.findIndex((choice) => JSON.stringify(choice) === JSON.stringify(this.view.selected));
      if (choices.length) this.choose(choices.at(at < 0 ? Math.min(by, 0) : (at + by) % choices.length));
    };
    const columns = this.data.order.map((name) => [name]);
    const links = this.shown.map(({ source, target }) => [source, target]).filter((pair) => pair.every((name) => this.places.has(name)));
    const action = {
      ArrowRight: () => step(columns, 1), ArrowLeft: () => step(columns, -1),
      ArrowDown: () => step(links, 1), ArrowUp: () => step(links, -1),
      "+": () => this.surface.zoom(1.25), "-": () => this.surface.zoom(0.8), 0: () => this.surface.zoom(0),
      Escape: () => this.choose([]),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }
}

export default function ({ parentElement, data, setStateValue }) {
  const root = parentElement.querySelector(".root");
  loadLibrary().then(() => {
    if (root.isConnected) (root.graph ??= new Graph(root)).update(data, (view) => data.silent || setStateValue("view", view));
  });
  return () => {
    root.graph?.canvas.network.destroy();
    delete root.graph;
  };
}
