const $ = (id) => document.getElementById(id);
const { first, frames, cards, meanings, colours, ending, hindsight, lastChance, seconds, focus, fingerprint } =
  JSON.parse($("data").textContent);
const actors = [...$("actors").children];
const last = frames.length - 1;
const eatenAt = new Map(frames.map((frame, index) => [frame.ate, index]));
const MARK_WIDTH = 25; // pixels
let now = 0;
let timer = null;
let biting = null;
let isTabbing = false; // the focus was moved by Tab, so a focused control keeps its own keys

function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

function addShape(tag, attributes) {
  const shape = $("trails").appendChild(document.createElementNS($("board").namespaceURI, tag));
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
}

function addTable(heading, rows, className = "") {
  if (heading) add($("why"), "p", heading, "quiet");
  if (!rows.length) return;
  const table = add($("why"), "table", "", className);
  for (const row of rows) {
    const line = add(table, "tr");
    const [name] = row.map((cell) => add(line, "td", cell));
    if (meanings[row[0]]) add(name, "small", meanings[row[0]]);
  }
}

function showEnd() {
  add($("why"), "h2", ending || "The end of these moves");
  if (hindsight) add($("why"), "p", hindsight, "note");
  if (!lastChance) return;
  const button = add(add($("why"), "p"), "button", `Go to move ${lastChance}`);
  button.onclick = () => {
    goTo(lastChance - first);
    $("time").focus({ preventScroll: true }); // as the button is gone
  };
}

function showReasons(card) {
  $("why").replaceChildren();
  $("trails").replaceChildren();
  if (!card) return showEnd();
  add($("why"), "h2", card.title);
  for (const note of card.notes) add($("why"), "p", note, "note");
  addTable(card.method, card.actions);
  add($("why"), "p", card.line, "quiet");
  addTable(card.leaf, card.terms);
  if (card.comparison.length) addTable("Your function's terms, side by side:", card.comparison, "terms");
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
  if (Number($("jump").value) !== first + now) $("jump").value = "";
  $("time").setAttribute("aria-valuetext", $("status").textContent);
  for (const end of ["x1", "x2"]) $("cursor").setAttribute(end, now);
  showReasons(focus?.card ?? cards[now]);
}

function goTo(index) {
  clearTimeout(timer);
  timer = null;
  $("play").textContent = "Play";
  show(index);
  remember();
}

// The place is kept with the tab's history, for Back and for a reload of the same game.
function remember() {
  try {
    history.replaceState({ now, fingerprint, speed: $("speed").value }, "");
  } catch {
    // a notebook's frame has no history of its own
  }
}

// A mark that would overlap an earlier one joins it, and clicks go through the group in turn.
// The last chance and the end matter most, so they move apart instead.
function arrangeMarks() {
  for (const lane of $("marks").children) {
    const marks = [...lane.children];
    const place = (mark) => ((mark.value - first) / last) * lane.clientWidth;
    const groups = [];
    for (const mark of marks) {
      const leader = groups.at(-1)?.[0];
      const isClose = leader && place(mark) - place(leader) < MARK_WIDTH;
      if (leader?.matches(".chance")) {
        const left = Math.max(0, place(mark) - MARK_WIDTH);
        leader.style.left = isClose ? `${left}px` : "";
        mark.style.left = isClose ? `${left + MARK_WIDTH}px` : "";
      }
      mark.hidden = Boolean(isClose && !leader.matches(".chance"));
      if (mark.hidden) groups.at(-1).push(mark);
      else groups.push([mark]);
    }
    for (const group of groups) {
      const [leader] = group;
      const moves = group.map((mark) => mark.value - first);
      leader.title = leader.ariaLabel = group.map((mark) => mark.dataset.label).join("\n");
      leader.onclick = () => goTo(moves.includes(now) ? (moves.find((move) => move > now) ?? moves[0]) : moves[0]);
      if (group.length > 1) leader.dataset.count = group.length > 9 ? "9+" : group.length;
      else delete leader.dataset.count;
    }
  }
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
$("speed").onchange = remember;
$("plot").onclick = ({ clientX }) => {
  const { left, width } = $("plot").getBoundingClientRect();
  goTo(Math.round((last * (clientX - left)) / width));
};
document.onpointerdown = () => {
  isTabbing = false;
};
document.onkeyup = (event) => {
  isTabbing ||= event.key === "Tab";
};
document.onkeydown = (event) => {
  const act = {
    " ": playOrPause,
    ArrowLeft: $("back").onclick,
    ArrowRight: $("forward").onclick,
    Home: () => goTo(0),
    End: () => goTo(last),
  }[event.key];
  const isForControl = isTabbing && event.target.matches(event.key === " " ? "button, select" : "select");
  if (!act || isForControl || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (!isTabbing) event.target.blur(); // or some browsers would also send the key to the control
  act();
};
window.onpagehide = () => goTo(now);
new ResizeObserver(arrangeMarks).observe($("game"));
arrangeMarks();
$("speed").value = history.state?.speed ?? "1";
show(history.state?.fingerprint === fingerprint ? history.state.now : (focus?.move ?? first) - first);
