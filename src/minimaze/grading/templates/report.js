// Steps through a recorded search. The student's code and values only ever become text nodes.
function element(tag, text) {
  const made = document.createElement(tag);
  made.textContent = text;
  return made;
}

const KEYWORDS = "and as assert break class continue def del elif else except False finally for from global if import in is lambda None nonlocal not or pass raise return True try while with yield";
const TOKEN = new RegExp([
  String.raw`(?<comment>#.*)`,
  String.raw`(?<string>"""[^]*?"""|'''[^]*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')`,
  String.raw`(?<keyword>\b(?:${KEYWORDS.replaceAll(" ", "|")})\b)`,
  String.raw`(?<literal>\b\d[\w.]*)`,
  String.raw`\w+|[^]`,
].join("|"), "g");

// Returns a row for each line of Python, with a span around each token that has a colour.
function colouredRows(text) {
  const rows = [element("div", "")];
  for (const token of text.matchAll(TOKEN)) {
    const className = Object.keys(token.groups).find((name) => token.groups[name]);
    token[0].split("\n").forEach((piece, index) => {
      if (index) rows.push(element("div", ""));
      rows.at(-1).append(className ? Object.assign(element("span", piece), { className }) : piece);
    });
  }
  rows.forEach((row) => row.normalize());
  return rows;
}

// Returns a function that moves the stepper: "first", "back", "next", "last" or "difference".
function startStepper(box) {
  const replay = JSON.parse(box.querySelector("script").textContent);
  const { moments, calls, files, generated, evaluated, opens, skipped, ending } = replay.search;
  const [source, slider, list] = [".source", "input", ".calls"].map((s) => box.querySelector(s));
  const last = moments.length - 1;
  let at = 0;
  let shownFile = -1;

  function showSource(moment) {
    if (shownFile !== moment.file) {
      shownFile = moment.file;
      const { name, text } = files[shownFile];
      source.replaceChildren(...colouredRows(text).map((row, index) => {
        row.dataset.line = index + 1;
        row.classList.toggle("blamed", name === replay.file && index + 1 === replay.line);
        return row;
      }));
    }
    source.querySelector(".current")?.classList.remove("current");
    const row = source.children[moment.line - 1];
    if (!row) return;
    row.classList.add("current");
    const top = row.offsetTop - source.scrollTop;
    if (top < 20 || top > source.clientHeight - 40) {
      source.scrollTop = row.offsetTop - source.clientHeight / 2;
    }
  }

  function showCalls(moment) {
    list.replaceChildren();
    for (let call = moment.call; call !== null; call = calls[call].caller) {
      const latest = moments.slice(0, at + 1).reverse().find((each) => each.call === call);
      const item = element("li", "");
      const where = latest ? `, line ${latest.line}` : "";
      item.append(element("b", calls[call].name), ` at ${calls[call].state}${where}`, element("br", ""));
      for (const [name, value] of latest?.variables ?? []) {
        item.append(element("code", `${name} = ${value}`));
      }
      list.append(item);
    }
  }

  function showTree(state) {
    const { spots } = replay.picture;
    const isPast = (first) => first <= at || (at === last && first === last + 1 && !ending);
    for (const part of box.querySelectorAll("[data-state]")) {
      const name = part.dataset.state;
      part.classList.toggle("later", Object.hasOwn(generated, name) && !isPast(generated[name]));
      part.classList.toggle("unvalued", !isPast(evaluated[name]));
      part.classList.toggle("here", name === state);
    }
    const [frame, here] = [".scroll", "g.here"].map((s) => box.querySelector(s));
    if (here) {
      const [outer, inner] = [frame, here].map((each) => each.getBoundingClientRect());
      frame.scrollBy(inner.x - outer.x - outer.width / 2, inner.y - outer.y - outer.height / 2);
    }
    const right = spots.find((spot) => spot.name === state)?.right;
    box.querySelector(".right").textContent = right
      ? `The right search at ${state}: ${right}.`
      : spots.length ? `The right search never comes to ${state}.` : "";
  }

  function go(step) {
    at = Math.max(0, Math.min(last, step));
    const moment = moments[at];
    const { name, state } = calls[moment.call];
    const does = moment.returns === null ? "is about to run" : `returns ${moment.returns} from`;
    const notes = [replay.line && at === opens && "This is the first difference.", at === last && ending];
    box.querySelector(".now").textContent = [
      `Step ${skipped + at + 1} of ${skipped + last + 1}: ${name}, at state ${state}, ${does} line ${moment.line}.`,
      ...notes.filter(Boolean),
    ].join(" ");
    slider.value = at;
    showSource(moment);
    showCalls(moment);
    showTree(state);
  }

  const move = (name) => go({ first: 0, back: at - 1, next: at + 1, last, difference: opens }[name]);
  for (const button of box.querySelectorAll("[data-go]")) {
    button.addEventListener("click", () => move(button.dataset.go));
  }
  slider.addEventListener("input", () => go(Number(slider.value)));
  box.querySelector(".controls").hidden = source.hidden = false;
  list.tabIndex = 0;
  box.closest("details")?.addEventListener("toggle", () => go(at));
  go(opens);
  return move;
}

const steppers = new Map([...document.querySelectorAll(".stepper")].map((box) => [box, startStepper(box)]));

function isInView(box) {
  const { top, bottom } = box.getBoundingClientRect();
  return !box.closest("details:not([open])") && bottom > 0 && top < innerHeight;
}

// The arrows work with no click, on the first stepper in view. Home and End scroll the page until then.
document.addEventListener("keydown", (event) => {
  const focused = event.target.closest?.(".stepper");
  const keys = { ArrowLeft: "back", ArrowRight: "next", ...(focused && { Home: "first", End: "last" }) };
  const box = focused ?? [...steppers.keys()].find(isInView);
  if (box && event.key in keys && !(event.altKey || event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    steppers.get(box)(keys[event.key]);
  }
});
