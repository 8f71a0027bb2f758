// Ids and labels reach the page as text alone, never as markup.
for (const box of document.querySelectorAll(".map")) {
  const points = JSON.parse(box.querySelector("script").textContent);
  const [canvas, search, status, key] = ["canvas", "input", "output", ".key"].map((part) => box.querySelector(part));
  const pen = canvas.getContext("2d"), margin = 20, count = points.node.length;
  const x = points.x.map((share) => margin + (share / 100) * (canvas.width - 2 * margin));
  const y = points.y.map((share) => margin + (share / 100) * (canvas.height - 2 * margin));
  const names = [...new Set(points.label)].filter((name) => name !== OTHER).sort();
  const colour = (name) => COLOURS[names.indexOf(name)] ?? (names.length ? "#c8c8c8" : COLOURS[0]);
  const radius = Math.min(Math.max(160 / Math.sqrt(count), 1.5), 8);
  const describe = (i) => `${points.node[i]} (degree ${points.degree[i]}${points.label[i] === OTHER ? "" : ", " + points.label[i]})`;
  const circle = (i, size) => { pen.beginPath(); pen.arc(x[i], y[i], size, 0, 7); };

  for (const name of names) {
    const entry = key.appendChild(document.createElement("span"));
    entry.textContent = name;
    entry.style.borderColor = colour(name);
  }
  for (let i = 0; i < count; i++) {
    circle(i, radius);
    pen.fillStyle = colour(points.label[i]);
    pen.fill();
  }
  const background = pen.getImageData(0, 0, canvas.width, canvas.height);

  function mark(rows, text) {
    pen.putImageData(background, 0, 0);
    pen.lineWidth = 3;
    for (const i of rows) { circle(i, radius + 6); pen.stroke(); }
    status.textContent = text;
  }
  function find() {
    const query = search.value.toLowerCase(), all = [...points.node.keys()];
    const exact = all.filter((i) => points.node[i].toLowerCase() === query);
    const rows = !query || exact.length ? exact : all.filter((i) => points.node[i].toLowerCase().includes(query));
    mark(rows.slice(0, 500), rows.length === 1 ? describe(rows[0]) : query ? `${rows.length} nodes match` : "");
  }
  search.addEventListener("input", find);
  canvas.addEventListener("mouseleave", find);
  canvas.addEventListener("mousemove", (event) => {
    const scale = canvas.width / canvas.clientWidth;
    const distance = (i) => Math.hypot(x[i] - event.offsetX * scale, y[i] - event.offsetY * scale);
    let nearest = 0;
    for (let i = 1; i < count; i++) if (distance(i) < distance(nearest)) nearest = i;
    if (distance(nearest) < 25) mark([nearest], describe(nearest)); else find();
  });
}
