const $ = (id) => document.getElementById(id);
const { first, frames, cards, meanings, colours, ending, seconds } = JSON.parse($("data").textContent);
const actors = [...$("actors").children];
const last = frames.length - 1;
const eatenAt = new Map(frames.map((frame, index) => [frame.ate, index]));
let now = 0;
let timer = null;
let biting = null;

function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

function addShape(tag, attributes) {
  const shape = $("trails").appendChild(document.createElementNS($("board").namespaceURI, tag));
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
}

function addTable(heading, rows) {
  if (heading) add($("why"), "p", heading, "faint");
  const table = add($("why"), "table");
  for (const row of rows) {
    const line = add(table, "tr");
    const [name] = row.map((cell) => add(line, "td", cell));
    if (meanings[row[0]]) add(name, "small", meanings[row[0]]);
  }
}

function showReasons(card) {
  $("why").replaceChildren();
  $("trails").replaceChildren();
  if (!card) return add($("why"), "h2", ending || "The end of this stretch");
  add($("why"), "h2", card.title);
  for (const note of card.notes) add($("why"), "p", note, "note");
  addTable(card.method, card.actions);
  add($("why"), "p", card.line, "faint");
  addTable(card.leaf, card.terms);
  if (timer) return;
  card.paths.forEach((stretches, agent) => {
    const width = agent ? 0.07 : 0.11;
    const [cx, cy] = stretches.at(-1).at(-1);
    const d = stretches.map((points) => `M${points.join(" ")}`).join("");
    addShape("path", { d, stroke: colours[agent], "stroke-width": width });
    addShape("circle", { cx, cy, r: width + 0.06, fill: colours[agent] });
  });
}

function show(index, glide = 0) {
  const before = frames[now];
  now = Math.max(0, Math.min(last, index));
  const frame = frames[now];
  frame.actors.forEach(([look, x, y], n) => {
    const [, fromX, fromY] = before.actors[n];
    const jumps = Math.abs(x - fromX) + Math.abs(y - fromY) > 1;
    actors[n].style.transition = `transform ${jumps ? 0 : glide}ms linear`;
    actors[n].style.transform = `translate(${x}px, ${y}px)`;
    actors[n].setAttribute("href", `#look${look}`);
  });
  clearTimeout(biting);
  if (glide) {
    const pacman = actors.at(-1);
    pacman.setAttribute("href", `#look${frame.bite}`);
    biting = setTimeout(() => pacman.setAttribute("href", `#look${frame.actors.at(-1)[0]}`), glide / 2);
  }
  [...$("food").children].forEach((dot, n) => {
    dot.style.visibility = eatenAt.get(n) <= now ? "hidden" : "";
  });
  const place = now < last ? `Before move ${first + now}` : `After move ${first + now - 1}`;
  $("status").textContent = (now === last && ending) || `${place}, score ${frame.score}`;
  $("time").value = first + now;
  $("time").setAttribute("aria-valuetext", $("status").textContent);
  for (const end of ["x1", "x2"]) $("cursor").setAttribute(end, now);
  showReasons(cards[now]);
}

function goTo(index) {
  clearTimeout(timer);
  timer = null;
  $("play").textContent = "Play";
  show(index);
}

function advance() {
  if (now === last) return goTo(last);
  const wait = (1000 * seconds) / $("speed").value;
  timer = setTimeout(advance, wait);
  show(now + 1, wait);
}

function playOrPause() {
  if (timer) return goTo(now);
  if (now === last) show(0);
  $("play").textContent = "Pause";
  advance();
}

$("play").onclick = playOrPause;
$("back").onclick = () => goTo(now - 1);
$("forward").onclick = () => goTo(now + 1);
$("time").oninput = $("jump").onchange = ({ target }) => target.value && goTo(target.value - first);
$("marks").onclick = $("time").oninput;
$("plot").onclick = ({ clientX }) => {
  const { left, width } = $("plot").getBoundingClientRect();
  goTo(Math.round((last * (clientX - left)) / width));
};
document.onkeydown = (event) => {
  const act = {
    " ": playOrPause,
    ArrowLeft: $("back").onclick,
    ArrowRight: $("forward").onclick,
    Home: () => goTo(0),
    End: () => goTo(last),
  }[event.key];
  const isTheirs = event.target.matches(event.key === " " ? "button, select" : "select");
  if (!act || isTheirs || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  act();
};
show(0);
