// Steps through a recorded search. The student's code and values only ever become text nodes.
function element(tag, text) {
  const made = document.createElement(tag);
  made.textContent = text;
  return made;
}

function startStepper(box) {
  const replay = JSON.parse(box.querySelector("script").textContent);
  const { moments, calls, files, events } = replay;
  const [source, slider, list] = [".source", "input", ".calls"].map((s) => box.querySelector(s));
  const last = moments.length - 1;
  let at = 0;
  let shownFile = -1;

  function showSource(moment) {
    if (shownFile !== moment.file) {
      shownFile = moment.file;
      const { name, text } = files[shownFile];
      source.replaceChildren(...text.split("\n").map((line, index) => {
        const row = element("div", line);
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

  function showTree(moment, state) {
    // A line's own calls on a state count as made once the next step begins.
    const done = events.filter(([time]) => time < moment.time || at === last);
    const generated = new Set(done.filter((e) => e[1] === "generate").map((e) => e[2]));
    const valued = new Set(done.filter((e) => e[1] !== "generate").map((e) => e[2]));
    generated.add(replay.picture?.spots[0].name);
    for (const part of box.querySelectorAll("[data-state]")) {
      const name = part.dataset.state;
      part.classList.toggle("later", part.classList.contains("yours") && !generated.has(name));
      part.classList.toggle("unvalued", !valued.has(name));
      part.classList.toggle("here", name === state);
    }
    const right = replay.picture?.spots.find((spot) => spot.name === state)?.right;
    box.querySelector(".right").textContent = right
      ? `The right search at ${state}: ${right}.`
      : replay.picture ? `The right search never comes to ${state}.` : "";
  }

  function go(step) {
    at = Math.max(0, Math.min(last, step));
    const moment = moments[at];
    const { name, state } = calls[moment.call];
    const does = moment.returns === null ? "is about to run" : `returns ${moment.returns} from`;
    const note = replay.difference && at === replay.opens ? " This is the first difference." : "";
    box.querySelector(".now").textContent =
      `Step ${at + 1} of ${last + 1}: ${name}, at state ${state}, ${does} line ${moment.line}.${note}`;
    slider.value = at;
    showSource(moment);
    showCalls(moment);
    showTree(moment, state);
  }

  const target = (name) =>
    ({ first: 0, back: at - 1, next: at + 1, last, difference: replay.opens })[name];
  const keys = { ArrowLeft: "back", ArrowRight: "next", Home: "first", End: "last" };
  for (const button of box.querySelectorAll("[data-go]")) {
    button.addEventListener("click", () => go(target(button.dataset.go)));
  }
  slider.addEventListener("input", () => go(Number(slider.value)));
  box.addEventListener("keydown", (event) => {
    const isPlain = !(event.altKey || event.ctrlKey || event.metaKey || event.shiftKey);
    if (isPlain && event.key in keys) {
      event.preventDefault();
      go(target(keys[event.key]));
    }
  });
  box.querySelector(".controls").hidden = source.hidden = false;
  list.tabIndex = 0;
  box.closest("details")?.addEventListener("toggle", () => go(at));
  go(replay.opens);
}

document.querySelectorAll(".stepper").forEach(startStepper);
