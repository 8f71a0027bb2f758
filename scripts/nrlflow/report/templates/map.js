// The map of the nodes on a canvas. A node is its place in the columns of `nodes`, best-connected first.
const MAP_SIDE = 100, MAP_MARGIN = 22, MAX_ZOOM = 200, ZOOM_STEP = 1.6, PAN_PIXELS = 60;
const PICK_PIXELS = 14, MAX_NAME_LENGTH = 30, NAME_CANDIDATES = 300, INK = "#1f2733";

class NodeMap {
  view = { x: MAP_SIDE / 2, y: MAP_SIDE / 2, zoom: 1 };
  shownGroups = new Set(); // empty shows all
  size = [800, 520]; // until the canvas is first seen
  marked = [];
  selected = null;
  hovered = null;

  constructor(box, nodes, { onPick, onRecolour }) {
    Object.assign(this, { nodes, onPick });
    [this.canvas, this.legend] = ["canvas", ".legend"].map((part) => box.querySelector(part));
    this.placed = [...nodes.ids.keys()].filter((node) => nodes.x[node] !== null);
    this.background = document.createElement("canvas"); // all but the hover, which changes often
    const select = box.querySelector("select");
    select.append(...nodes.colourings.map(({ title }) => new Option(title)));
    select.onchange = () => {
      this.colourBy(nodes.colourings[select.selectedIndex]);
      onRecolour();
    };
    for (const button of all("[data-do]", box)) button.onclick = () => this.act(button.dataset.do);
    this.listen();
    this.colourBy(nodes.colourings[0]);
    new ResizeObserver(() => this.redraw()).observe(this.canvas);
    addEventListener("beforeprint", () => this.draw());
  }

  colourBy(colouring) {
    Object.assign(this, { colouring, hollow: new Set(colouring.hollow) });
    this.shownGroups.clear();
    const counts = colouring.groups.map(() => 0);
    for (const node of this.placed) counts[colouring.codes[node]]++;
    const entries = colouring.groups.map(({ name, colour }, code) => {
      const parts = [dot(colour), element("span", {}, name), element("small", {}, counts[code].toLocaleString("en"))];
      const button = element("button", { ariaPressed: false, title: name, hidden: !counts[code] }, ...parts);
      button.onclick = () => {
        if (!this.shownGroups.delete(code)) this.shownGroups.add(code);
        button.ariaPressed = this.shownGroups.has(code);
        this.redraw();
      };
      return button;
    });
    if (this.hollow.size) entries.push(element("small", {}, element("i", { className: "dot hollow" }), "predicted"));
    this.legend.replaceChildren(...entries);
    this.redraw();
  }

  // `marked` are the matches of a search, or the nodes that the selected one is linked with.
  highlight(selected, marked) {
    Object.assign(this, { selected, marked: marked.filter((node) => this.nodes.x[node] !== null) });
    if (selected !== null && this.nodes.x[selected] === null) this.selected = null;
    if (this.selected !== null && !this.inView(selected)) {
      this.moveTo(this.nodes.x[selected], this.nodes.y[selected], this.view.zoom);
    }
    this.redraw();
  }

  act(action) {
    const pan = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[action];
    const chosen = this.selected !== null && this.inView(this.selected) ? this.position(this.selected) : undefined;
    if (pan) this.panBy(pan[0] * PAN_PIXELS, pan[1] * PAN_PIXELS);
    else if (["in", "+", "="].includes(action)) this.zoomBy(ZOOM_STEP, chosen);
    else if (["out", "-"].includes(action)) this.zoomBy(1 / ZOOM_STEP, chosen);
    else if (["reset", "0"].includes(action)) this.moveTo(0, 0, 1);
    else if (action === "save") this.save();
    else return false;
    return true;
  }

  listen() {
    const { canvas } = this, pointers = new Map(), at = (event) => [event.offsetX, event.offsetY];
    let travelled = 0;
    canvas.onkeydown = (event) => {
      if (!(event.ctrlKey || event.metaKey || event.altKey) && this.act(event.key)) event.preventDefault();
    };
    canvas.ondblclick = (event) => this.zoomBy(ZOOM_STEP, at(event));
    // The wheel scrolls the page past the map, unless the reader is at work in it.
    const onWheel = (event) => {
      if (!(event.ctrlKey || event.metaKey || document.activeElement === canvas)) return;
      event.preventDefault();
      this.zoomBy(Math.exp(-Math.max(-30, Math.min(30, event.deltaY)) / 100), at(event));
    };
    canvas.addEventListener("wheel", onWheel, { passive: false });
    canvas.onpointerdown = (event) => {
      pointers.set(event.pointerId, at(event));
      canvas.setPointerCapture(event.pointerId);
      if (pointers.size === 1) travelled = 0;
    };
    canvas.onpointermove = (event) => {
      const before = pointers.get(event.pointerId), now = at(event);
      if (!before) return this.hover(this.nodeAt(now));
      const other = [...pointers.values()].find((point) => point !== before);
      pointers.set(event.pointerId, now);
      travelled += distance(before, now);
      if (other) this.zoomBy(distance(now, other) / (distance(before, other) || 1), other);
      else this.panBy(now[0] - before[0], now[1] - before[1]);
    };
    canvas.onpointerup = (event) => {
      if (pointers.delete(event.pointerId) && travelled < 5) this.onPick(this.nodeAt(at(event)));
    };
    canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
    canvas.onpointerleave = () => this.hover(null);
  }

  // Pixels for each unit of the map, across and down.
  scale(zoom = this.view.zoom) {
    return this.size.map((pixels) => (zoom * (pixels - 2 * MAP_MARGIN)) / MAP_SIDE);
  }

  position(node, [across, down] = this.scale()) {
    const { nodes, view, size } = this;
    return [size[0] / 2 + (nodes.x[node] - view.x) * across, size[1] / 2 + (nodes.y[node] - view.y) * down];
  }

  inView(node) {
    return this.position(node).every((pixels, axis) => pixels >= 0 && pixels <= this.size[axis]);
  }

  moveTo(x, y, zoom) {
    const half = MAP_SIDE / zoom / 2, within = (value) => Math.max(half, Math.min(MAP_SIDE - half, value));
    this.view = { x: within(x), y: within(y), zoom };
    this.canvas.classList.toggle("zoomed", zoom > 1);
    this.redraw();
  }

  panBy(right, down) {
    const scale = this.scale();
    this.moveTo(this.view.x - right / scale[0], this.view.y - down / scale[1], this.view.zoom);
  }

  // The point `fixed` stays where it is on the screen.
  zoomBy(factor, fixed = this.size.map((pixels) => pixels / 2)) {
    const zoom = Math.max(1, Math.min(MAX_ZOOM, this.view.zoom * factor));
    const before = this.scale(), after = this.scale(zoom);
    const [right, down] = fixed.map((pixels, axis) => (pixels - this.size[axis] / 2) * (1 / before[axis] - 1 / after[axis]));
    this.moveTo(this.view.x + right, this.view.y + down, zoom);
  }

  passesFilter(node) {
    return !this.shownGroups.size || this.shownGroups.has(this.colouring.codes[node]);
  }

  nodeAt(point) {
    const scale = this.scale();
    let nearest = null, least = PICK_PIXELS;
    for (const node of this.placed) {
      const away = distance(point, this.position(node, scale));
      if (away < least && this.passesFilter(node)) [nearest, least] = [node, away];
    }
    return nearest;
  }

  hover(node) {
    if (node === this.hovered) return;
    this.hovered = node;
    this.canvas.style.cursor = node === null ? "" : "pointer";
    this.drawHover();
  }

  redraw() {
    this.frame ||= requestAnimationFrame(() => this.draw());
  }

  draw() {
    const { canvas, background, nodes, colouring, selected } = this;
    this.frame = 0;
    if (canvas.clientWidth) this.size = [canvas.clientWidth, canvas.clientHeight];
    const [width, height] = this.size, scale = this.scale(), density = Math.max(devicePixelRatio, 2);
    for (const each of [canvas, background]) Object.assign(each, { width: width * density, height: height * density });
    const pen = background.getContext("2d"), position = (node) => this.position(node, scale);
    pen.scale(density, density);
    this.radius = Math.max(0.8, Math.min(6.5, Math.sqrt((width * height * this.view.zoom) / this.placed.length) / 8));

    const edges = nodes.edges.filter((edge) => edge.every((node) => this.passesFilter(node)));
    strokeLines(pen, edges.map((edge) => edge.map(position)), selected === null ? "#1f273314" : "#1f27330a", 0.7);
    const groups = colouring.groups.map(() => []), visible = [];
    for (const node of this.placed) {
      const [x, y] = position(node);
      if (x < -9 || y < -9 || x > width + 9 || y > height + 9 || !this.passesFilter(node)) continue;
      groups[colouring.codes[node]].push(node);
      visible.push(node);
    }
    const highlighted = selected === null ? this.marked : [selected, ...this.marked];
    pen.globalAlpha = highlighted.length ? 0.55 : 0.9;
    for (const members of groups.reverse()) this.drawDots(pen, members, this.radius); // grey ones lie below
    pen.globalAlpha = 1;
    if (selected !== null) {
      strokeLines(pen, this.marked.map((node) => [position(selected), position(node)]), "#1f273366", 1);
    }
    for (const node of highlighted) this.drawDots(pen, [node], Math.max(this.radius, 3) + (node === selected ? 3 : 1), INK);
    const nameCount = Math.round((width * height * Math.min(this.view.zoom, 4)) / 32000);
    this.drawNames(pen, highlighted.length ? highlighted : visible, highlighted.length ? 30 : nameCount);
    this.drawHover();
  }

  drawDots(pen, members, radius, outline) {
    if (!members.length) return;
    const { colour } = this.colouring.groups[this.colouring.codes[members[0]]], scale = this.scale();
    Object.assign(pen, { strokeStyle: outline ?? colour, lineWidth: outline ? 1.2 : radius / 2.4 });
    for (const node of members) {
      const [x, y] = this.position(node, scale), hollow = !outline && this.hollow.has(node);
      pen.fillStyle = hollow ? "#fff" : colour;
      if (radius < 1.5 && !hollow) {
        pen.fillRect(x - radius, y - radius, 2 * radius, 2 * radius); // far quicker, and as round to the eye
        continue;
      }
      pen.beginPath();
      pen.arc(x, y, hollow ? radius * 0.82 : radius, 0, 2 * Math.PI);
      pen.fill();
      if (hollow || outline) pen.stroke();
    }
  }

  // Names those of the first candidates whose names do not run into each other. Named nodes go first.
  drawNames(pen, candidates, count) {
    const { names } = this.nodes, taken = [];
    const named = candidates.filter((node) => node === this.selected || !names || names[node]);
    Object.assign(pen, { font: "12px system-ui, sans-serif", textAlign: "center", lineJoin: "round" });
    Object.assign(pen, { fillStyle: INK, strokeStyle: "#ffffffe6", lineWidth: 3.5 });
    for (const node of (named.length ? named : candidates).slice(0, NAME_CANDIDATES)) {
      if (taken.length >= count) break;
      if (!this.inView(node)) continue;
      const name = shortened(nameOf(this.nodes, node), count > 1 ? MAX_NAME_LENGTH : 80);
      const half = pen.measureText(name).width / 2 + 3, [across, down] = this.position(node);
      const x = Math.max(half, Math.min(this.size[0] - half, across)), y = Math.max(12, down - this.radius - 6);
      if (taken.some((other) => Math.abs(other.x - x) < other.half + half && Math.abs(other.y - y) < 18)) continue;
      taken.push({ x, y, half });
      pen.strokeText(name, x, y);
      pen.fillText(name, x, y);
    }
  }

  drawHover() {
    const { canvas, hovered } = this, pen = canvas.getContext("2d"), density = canvas.width / this.size[0];
    pen.reset();
    pen.drawImage(this.background, 0, 0);
    if (hovered === null) return;
    pen.scale(density, density);
    this.drawDots(pen, [hovered], Math.max(this.radius, 3) + 1.5, INK);
    this.drawNames(pen, [hovered], 1);
  }

  // The map as it stands, on white, with its legend.
  save() {
    const [width, height] = this.size, legendWidth = 240, lineHeight = 20;
    const groups = this.colouring.groups.filter((_, code) => !this.shownGroups.size || this.shownGroups.has(code));
    const picture = element("canvas", { width: 2 * (width + legendWidth) });
    picture.height = 2 * Math.max(height, (groups.length + 4) * lineHeight);
    const pen = picture.getContext("2d");
    pen.scale(2, 2);
    Object.assign(pen, { fillStyle: "#fff", font: "13px system-ui, sans-serif" });
    pen.fillRect(0, 0, picture.width, picture.height);
    pen.drawImage(this.background, 0, 0, width, height);
    const lines = [["", INK, this.colouring.title], ...groups.map(({ name, colour }) => ["●", colour, name])];
    if (this.hollow.size) lines.push(["○", INK, "predicted"]);
    lines.forEach(([sign, colour, text], line) => {
      pen.fillStyle = colour;
      pen.fillText(sign, width + 10, (line + 1.5) * lineHeight);
      pen.fillStyle = INK;
      pen.fillText(shortened(text, MAX_NAME_LENGTH), width + (sign ? 28 : 10), (line + 1.5) * lineHeight);
    });
    element("a", { href: picture.toDataURL(), download: "map.png" }).click();
  }
}

const distance = (a, b) => Math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2);
const nameOf = (nodes, node) => nodes.names?.[node] || nodes.ids[node];
const shortened = (text, length) => (text.length > length ? text.slice(0, length - 1) + "…" : text);
const dot = (colour) => element("i", { className: "dot", style: `background: ${colour}` });

function strokeLines(pen, lines, strokeStyle, lineWidth) {
  Object.assign(pen, { strokeStyle, lineWidth });
  for (const [from, to] of lines) {
    pen.beginPath();
    pen.moveTo(...from);
    pen.lineTo(...to);
    pen.stroke();
  }
}
