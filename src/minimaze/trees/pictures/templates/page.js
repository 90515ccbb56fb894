// Brings one tree to life, and returns its commands.
function start(section) {
  const find = (selector) => section.querySelector(selector);
  const data = JSON.parse(find("script").textContent);
  const { nodes, steps } = data;
  const [stage, frame, here] = [".stage", ".picture", ".picture .here"].map(find);
  const timed = frame.querySelectorAll("[data-start], [data-end]");
  const fields = new Map([...frame.querySelectorAll("input")].map((each) => [`${each.name} ${each.dataset.node}`, each]));
  const entry = (field) => (field?.type === "checkbox" ? field.checked : field?.value.trim());
  const practising = () => section.classList.contains("practice");
  let step = 0, lastTyped = null;

  function say(text, node, tone = "") {
    find(".message").textContent = text;
    find(".message").className = `message screen-only ${tone}`;
    find("[aria-invalid]")?.removeAttribute("aria-invalid");
    here.classList.toggle("off", node === undefined);
    if (node === undefined) return;
    ["x", "y", "width", "height"].forEach((name, i) => here.setAttribute(name, nodes[node].box[i]));
    bringIntoFrame(here);
  }

  function bringIntoFrame(element) {
    const outer = frame.getBoundingClientRect(), box = element.getBoundingClientRect();
    const beside = 2.2 * box.height;  // for α and β on its left, and the value on its right
    if (box.left - beside < outer.left || box.right + beside > outer.right) {
      frame.scrollLeft += (box.left + box.right - outer.left - outer.right) / 2;
    }
    if (box.top < outer.top || box.bottom + box.height > outer.bottom) {
      frame.scrollTop += (box.top + box.bottom - outer.top - outer.bottom) / 2;
    }
  }

  function show(shown) {
    for (const mark of timed) {
      const { start = 0, end = Infinity } = mark.dataset;
      mark.classList.toggle("off", shown < Number(start) || shown >= Number(end));
    }
    find(".outcome")?.classList.toggle("off", shown < steps.length);
  }

  function go(to) {
    if (practising()) return;
    step = Math.max(0, Math.min(steps.length, to));
    show(step);
    find(".count").textContent = `Step ${step} of ${steps.length}`;
    if (step) say(steps[step - 1].text, steps[step - 1].node);
    else say(`Press → to step through the search${fields.size ? ", or Practice to work it yourself" : ""}.`);
  }

  function invite() {
    const cuts = find('[name="cut"]') ? ", and tick each branch that is cut. α and β are optional" : "";
    say(`Type each examined node's value in its circle${cuts}. Then press Check.`);
  }

  function check() {
    if (!practising()) return;
    const { text, tone, kind, node } = markAnswer(data, (kind, node) => entry(fields.get(`${kind} ${node}`)));
    say(text, node, tone);
    if (tone === "fail") fields.get(`${kind} ${node}`)?.setAttribute("aria-invalid", true);
  }

  function toggle(name, on) {
    find(`button[name="${name}"]`).setAttribute("aria-pressed", section.classList.toggle(name, on));
  }

  // A tree that is a little too wide starts whole, unless it is to be typed in.
  function chooseFit() {
    toggle("fit", false);
    const share = frame.clientWidth / frame.scrollWidth;
    toggle("fit", !practising() && share < 1 && share > 0.55);
  }

  function practice(on) {
    if (!fields.size) return go(step);
    toggle("practice", on);
    chooseFit();
    if (!practising()) return go(step);
    show(0);
    invite();
  }

  // Storage may be full, switched off, or closed to a sandboxed frame.
  function save() {
    const entries = [...fields].map(([key, field]) => [key, entry(field)]).filter(([, each]) => each);
    try {
      localStorage.setItem(`minimaze-tree-${data.id}`, JSON.stringify({ version: 1, practice: practising(), entries }));
    } catch { /* then the answers last until the page is closed */ }
  }

  function restore() {
    try {
      const saved = JSON.parse(localStorage.getItem(`minimaze-tree-${data.id}`));
      for (const [key, each] of saved.entries) fields.get(key)[each === true ? "checked" : "value"] = each;
      return saved.practice;
    } catch {
      return false;
    }
  }

  // A verdict is about the answer as it was, so any change takes it away.
  function changed() {
    invite();
    save();
  }

  function clear() {
    for (const field of fields.values()) Object.assign(field, { value: "", checked: false });
    changed();
  }

  function type(symbol) {
    if (!lastTyped) return say(`Choose a circle, an α or a β first, and then ${symbol}.`);
    lastTyped.setRangeText(symbol, lastTyped.selectionStart, lastTyped.selectionEnd, "end");
    lastTyped.focus();
    changed();
  }

  const commands = {
    first: () => go(0), back: () => go(step - 1), forward: () => go(step + 1), last: () => go(steps.length),
    fit: () => { toggle("fit"); bringIntoFrame(here); }, practice: () => { practice(); save(); }, check, clear,
  };
  function run(name) {
    commands[name]();
    stage.scrollIntoView({ block: "nearest" });
  }

  for (const button of section.querySelectorAll("button")) {
    button.onclick = () => (button.name ? run(button.name) : type(button.value));
  }
  frame.addEventListener("input", changed);
  frame.addEventListener("focusin", ({ target }) => { if (target.type === "text") lastTyped = target; });
  practice(restore());
  return run;
}

const KEYS = {
  Home: "first", ArrowLeft: "back", ArrowRight: "forward", End: "last",
  p: "practice", P: "practice", f: "fit", F: "fit", Enter: "check",
};
const trees = new Map([...document.querySelectorAll(".tree:has(script)")].map((each) => [each, start(each)]));

// The share of a tree's stage that is on the screen.
function shareInView(section) {
  const { top, bottom, height } = section.querySelector(".stage").getBoundingClientRect();
  return (Math.min(bottom, innerHeight) - Math.max(top, 0)) / height;
}

// Keys go to the tree that has the focus if it is in view, or else to the one most in view.
document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (!KEYS[key] || event.ctrlKey || event.metaKey || event.altKey) return;
  if (key === "Enter" ? target.matches("button") : target.matches('[type="text"]')) return;
  let section = target.closest(".tree");
  if (!target.matches("input") && (!trees.has(section) || shareInView(section) < 0.5)) {
    section = [...trees.keys()].reduce((best, each) => (shareInView(each) > shareInView(best) + 0.01 ? each : best));
  }
  if (section.matches(".practice") && key.startsWith("Arrow")) return;  // they pan the tree
  trees.get(section)(KEYS[key]);
  event.preventDefault();
});
