"use strict";

// What a student typed in a circle, or null if it is no number.
function readValue(text) {
  const plain = text.toLowerCase().replace(/\s/g, "").replace(/[−–—]/g, "-")
    .replace(/∞|inf(inity)?/, "Infinity").replace(/^<=?/, "≤").replace(/^>=?/, "≥");
  const [, sign, top, bottom] = plain.match(/^([=≤≥]?)([^/]+)(?:\/(.+))?$/) ?? [];
  const value = Number(top) / Number(bottom ?? 1);
  return Number.isNaN(value) ? null : { sign: sign || "=", value };
}

// Brings one tree to life, and returns its commands.
function start(section) {
  const find = (selector) => section.querySelector(selector);
  const { nodes, steps, questions } = JSON.parse(find("script").textContent);
  const timed = section.querySelectorAll("[data-start], [data-end]");
  const input = (type, node) => find(`input[type="${type}"][data-node="${node}"]`);
  const typed = (node) => input("text", node)?.value.trim() ?? "";
  const below = (node) => [node, ...nodes[node].children.flatMap(below)];
  const crossed = (node) => input("checkbox", node)?.checked
    || (nodes[node].children.length > 0 && nodes[node].children.every(crossed));
  const practising = () => section.classList.contains("practice");
  let step = steps.length;

  function say(message, node) {
    find(".message").textContent = message;
    const here = find(".here");
    here.classList.toggle("off", node === undefined);
    if (node === undefined) return;
    ["x", "y", "width", "height"].forEach((name, i) => here.setAttribute(name, nodes[node].box[i]));
    const frame = find(".picture"), box = here.getBoundingClientRect();
    const across = box.left - frame.getBoundingClientRect().left;
    if (across < 80 || across > frame.clientWidth - 160) {
      frame.scrollLeft += across - frame.clientWidth / 2;
    }
  }

  function show(shown) {
    for (const mark of timed) {
      const { start = 0, end = Infinity } = mark.dataset;
      mark.classList.toggle("off", shown < Number(start) || shown >= Number(end));
    }
  }

  function go(to) {
    if (practising()) return;
    step = Math.max(0, Math.min(steps.length, to));
    show(step);
    find(".count").textContent = `Step ${step} of ${steps.length}`;
    if (step) say(steps[step - 1].text, steps[step - 1].node);
    else say("Press → to step through the search, or P to work it yourself.");
  }

  function fault({ kind, node }) {
    const { name, value, signs, tolerance } = nodes[node];
    if (kind === "examined") return crossed(node) && `you cut ${name}, which is examined.`;
    if (kind === "cut") {
      if (!crossed(node)) return `you did not cut ${name}.`;
      const filled = below(node).find(typed);
      return filled && `you filled in ${nodes[filled].name}, which is never examined.`;
    }
    const given = readValue(typed(node)), right = Number(value);
    const close = given && (given.value === right || Math.abs(given.value - right) <= tolerance);
    return !(close && signs.includes(given.sign)) && `you wrote ${typed(node)} at ${name}.`;
  }

  function check() {
    if (!practising()) return;
    for (const question of questions) {
      const { kind, node } = question;
      if (kind === "value" && !readValue(typed(node))) {
        return say(`Right so far. Next, give ${nodes[node].name} a number.`, node);
      }
      const found = fault(question);
      if (found) return say(`First mistake, at step ${question.step}: ${found} ${question.why}`, node);
    }
    say("All correct.");
  }

  function toggle(name) {
    find(`[name="${name}"]`).setAttribute("aria-pressed", section.classList.toggle(name));
  }

  function practice() {
    toggle("practice");
    if (!practising()) return go(step);
    show(0);
    const cuts = find('[type="checkbox"]') ? ", and tick each branch that is cut" : "";
    say(`Type each examined node's value in its circle${cuts}. Then press Enter.`);
  }

  const commands = {
    first: () => go(0), back: () => go(step - 1), forward: () => go(step + 1),
    last: () => go(steps.length), fit: () => toggle("fit"), practice, check,
  };
  for (const button of section.querySelectorAll("button")) button.onclick = commands[button.name];
  go(0);
  window.addEventListener("beforeprint", () => practising() || show(step || steps.length));
  window.addEventListener("afterprint", () => go(step));
  return commands;
}

const KEYS = {
  Home: "first", ArrowLeft: "back", ArrowRight: "forward", End: "last",
  p: "practice", P: "practice", f: "fit", F: "fit", Enter: "check",
};
const trees = new Map([...document.querySelectorAll("section")].map((each) => [each, start(each)]));

// Keys go to the tree that has the focus, or else to the first one in view.
document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (!KEYS[key] || event.ctrlKey || event.metaKey || event.altKey) return;
  if (key === "Enter" ? target.matches("button") : target.matches('[type="text"]')) return;
  const inView = [...trees.keys()].find((each) => each.getBoundingClientRect().bottom > 100);
  trees.get(target.closest("section") ?? inView)?.[KEYS[key]]();
  event.preventDefault();
});
