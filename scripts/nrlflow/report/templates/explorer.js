// Searching for nodes, and the panel of one. report/explorer.py packs the data.
const MAX_MATCHES = 50, MAX_MARKED = 500, SUGGESTIONS = 15;

async function unpack(text) {
  const bytes = atob(text), buffer = new Uint8Array(bytes.length);
  for (let index = 0; index < bytes.length; index++) buffer[index] = bytes.charCodeAt(index);
  return new Response(new Blob([buffer]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

// Case and accents make no difference to a search.
const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const counted = (count, noun, plural = noun + "s") => `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;

class Explorer {
  visited = []; // the nodes whose panels led to the open one, which is last

  constructor(box, nodes, chunks) {
    Object.assign(this, { box, nodes, chunks });
    const parts = ["input", ".status", ".matches", ".panel"].map((part) => box.querySelector(part));
    [this.input, this.status, this.matches, this.panel] = parts;
    const onPick = (node) => (node === null ? this.search() : this.open(node));
    const onRecolour = () => (this.visited.length ? this.open(this.visited.pop()) : this.search());
    if (box.querySelector("canvas")) this.map = new NodeMap(box.querySelector(".map"), nodes, { onPick, onRecolour });
    this.input.oninput = () => this.search();
    box.querySelector(".finder").onkeydown = (event) => this.onKey(event);
    this.search();
    box.classList.add("ready");
  }

  onKey(event) {
    const stops = [this.input, ...all("button", this.visited.length ? this.panel : this.matches)];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) stops[Math.max(stops.indexOf(event.target), 0) + step]?.focus();
    else if (event.key === "Enter" && event.target === this.input) this.matches.querySelector("button")?.click();
    else if (event.key === "Escape" && this.visited.length) this.close();
    else return;
    event.preventDefault();
  }

  // Nodes whose name or id has every word of the query: whole names and ids first, then the best-connected.
  find(query) {
    const { ids, names } = this.nodes, words = query.split(/\s+/);
    this.index ??= ids.map((id, node) => folded(`\n${id}\n${names?.[node] ?? ""}\n`));
    const found = [...ids.keys()].filter((node) => words.every((word) => this.index[node].includes(word)));
    const exact = (node) => this.index[node].includes(`\n${query}\n`);
    return found.sort((a, b) => exact(b) - exact(a));
  }

  search() {
    const { ids, names, degrees } = this.nodes, query = folded(this.input.value.trim());
    const found = query ? this.find(query) : [...ids.keys()].filter((node) => !names || names[node]).slice(0, SUGGESTIONS);
    const more = found.length > MAX_MATCHES ? `; these are the first ${MAX_MATCHES}` : "";
    this.status.textContent = query ? counted(found.length, "match", "matches") + more : "Or start from a well-connected one:";
    const entry = (node) => element("li", {}, this.link(node), element("small", {}, counted(degrees[node], "link")));
    this.matches.replaceChildren(...found.slice(0, MAX_MATCHES).map(entry));
    this.visited = [];
    [this.matches.hidden, this.panel.hidden] = [false, true];
    this.map?.highlight(null, query ? found.slice(0, MAX_MARKED) : []);
  }

  close() {
    this.search();
    this.input.focus();
  }

  link(node) {
    const colouring = this.map?.colouring, mark = colouring ? dot(colouring.groups[colouring.codes[node]].colour) : "";
    const onclick = () => this.open(node).then(() => this.panel.focus({ preventScroll: true }));
    const properties = { className: "node", title: this.nodes.ids[node], onclick };
    return element("button", properties, mark, nameOf(this.nodes, node));
  }

  // The node's entries in each list. An item is a node's place, or else text.
  async entries(node) {
    const offset = node % this.nodes.chunk;
    return (await unpack(this.chunks[Math.floor(node / this.nodes.chunk)])).map(({ counts, item, figure, reason }) => {
      const first = counts.slice(0, offset).reduce((sum, count) => sum + count, 0);
      const entry = (_, n) => ({ item: item[first + n], figure: figure?.[first + n], reason: reason?.[first + n] });
      return Array.from({ length: counts[offset] }, entry);
    });
  }

  async open(node) {
    if (this.visited.at(-1) !== node) this.visited.push(node);
    const { nodes } = this, lists = await this.entries(node), previous = this.visited.at(-2);
    if (this.visited.at(-1) !== node) return; // the reader has moved on
    const facts = [
      nameOf(nodes, node) !== nodes.ids[node] && `id ${nodes.ids[node]}`,
      nodes.facts.type?.[node],
      nodes.degrees[node] ? counted(nodes.degrees[node], "link") : "no links, so the edges say nothing about it",
      nodes.facts.community?.[node] && `community ${nodes.facts.community[node]}`,
    ];
    const goBack = () => (previous === undefined ? this.close() : this.open(this.visited.splice(-2)[0]).then(() => this.panel.focus()));
    this.panel.replaceChildren(
      element("button", { className: "node back", onclick: goBack }, "← Back"),
      element("h3", {}, nameOf(nodes, node)),
      element("p", { className: "note" }, facts.filter(Boolean).join(" · ")),
      ...lists.flatMap((entries, index) => (entries.length ? [this.list(nodes.lists[index], entries)] : [])),
    );
    [this.status.textContent, this.matches.hidden, this.panel.hidden] = ["", true, false];
    this.panel.scrollTop = 0;
    const linked = lists.filter((_, index) => !nodes.lists[index].by).flat().map(({ item }) => item);
    this.map?.highlight(node, linked.filter(Number.isInteger));
  }

  list({ title, by, figure: measure, warning }, entries) {
    const entry = ({ item, figure, reason }) =>
      element(
        "li",
        {},
        Number.isInteger(item) ? this.link(item) : element("span", {}, item),
        element("small", {}, figure === "100%" ? "over 99%" : (figure ?? "")),
        reason ? element("span", { className: "reason" }, reason) : "",
      );
    const heading = element("span", {}, title, by ? element("small", {}, ` by ${by}`) : "");
    return element(
      "div",
      { className: "list" },
      element("h4", {}, heading, element("small", {}, measure ?? "")),
      warning ? element("b", { className: "at_chance" }, warning) : "",
      element("ul", {}, ...entries.map(entry)),
    );
  }

  // For the nodes that the page's tables name.
  async visit(id) {
    const node = this.nodes.ids.indexOf(id), folder = this.box.closest("details");
    if (folder) folder.open = true;
    this.box.scrollIntoView();
    if (node < 0) return void (this.status.textContent = "That node is not in the sample.");
    await this.open(node);
    this.panel.focus({ preventScroll: true });
  }
}

all(".explorer").forEach(async (box) => {
  const { nodes, chunks } = JSON.parse(box.querySelector("script").textContent);
  const explorer = new Explorer(box, await unpack(nodes), chunks);
  for (const link of all("[data-node]")) {
    if (link.closest("[data-graph]").dataset.graph !== box.dataset.graph) continue;
    link.onclick = (event) => {
      event.preventDefault();
      explorer.visit(link.dataset.node);
    };
  }
});
