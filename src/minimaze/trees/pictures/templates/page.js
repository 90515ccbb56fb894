// Set up one tree, and return a function that runs its commands by name.
function start(section) {
  const find = (selector) => section.querySelector(selector);
  const data = JSON.parse(find("script").textContent);
  const { nodes, steps } = data;
  const [stage, frame, here, boxes] = [".stage", ".picture", ".picture .here", ".boxes"].map(find);
  const timed = frame.querySelectorAll("[data-start], [data-end]");
  const keyOf = (field) => `${field.name} ${field.dataset.node}`;
  const fields = new Map([...boxes.querySelectorAll("input")].map((each) => [keyOf(each), each]));
  const entry = (field) => (field?.type === "checkbox" ? field.checked : field?.value.trim());
  const practising = () => section.classList.contains("practice");
  const storageKey = `minimaze-tree-${data.id}`;
  let step = 0, lastTyped = null, cleared = null;

  function say(text, node, tone = "") {
    find(".message").textContent = text;
    find(".message").className = `message screen-only ${tone}`;
    find("[aria-invalid]")?.removeAttribute("aria-invalid");
    highlight(node);
  }

  function highlight(node) {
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

  function showInstructions() {
    const cuts = find('[name="cut"]') ? ", and tick each branch that is cut. α and β are optional" : "";
    say(`Type each examined node's value in its circle${cuts}. Then press Check.`, section.matches(".fit") ? document.activeElement.dataset.node : undefined);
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

  // In a fitted tree the boxes would be too small to hit, so they are listed below it.
  function fit(on) {
    toggle("fit", on);
    (section.classList.contains("fit") ? stage : find(".canvas")).append(boxes);
  }

  // A phone starts with the whole tree. So does a larger screen, if that can be read.
  function chooseFit() {
    fit(false);
    const share = frame.clientWidth / frame.scrollWidth;
    fit(share < 1 && (innerWidth <= 640 || (!practising() && share > 0.55)));
  }

  function practice(on) {
    if (!fields.size) return go(step);
    toggle("practice", steps.length ? on : true);
    chooseFit();
    if (!practising()) return go(step);
    show(0);
    showInstructions();
  }

  // Storage may be full or switched off. Then the answers last until the page is closed.
  function load() {
    try {
      return { entries: {}, ...JSON.parse(localStorage.getItem(storageKey)) };
    } catch {
      return { entries: {} };
    }
  }

  // Only the boxes that changed are written, since another tab may have changed others.
  function save(keys = []) {
    const { entries } = load();
    for (const key of keys) entries[key] = entry(fields.get(key)) || undefined;
    try {
      localStorage.setItem(storageKey, JSON.stringify({ version: 2, practice: practising(), entries }));
    } catch { /* see load */ }
  }

  function fill(entries) {
    for (const [key, field] of fields) field[field.type === "checkbox" ? "checked" : "value"] = entries[key] ?? "";
    showAnswers();
  }

  // Copy the answers into the drawings. Long ones get smaller letters, and are never cut off.
  function showAnswers() {
    for (const field of fields.values()) field.style.setProperty("--letters", field.value.length + 1);
    for (const copy of section.querySelectorAll("[data-field]")) {
      const answer = entry(fields.get(copy.dataset.field));
      copy.textContent = answer === true ? "✕" : (answer || "").replace(/inf(inity)?/gi, "∞");
      copy.style.fontSize = `${answer === true ? 24 : Math.min(13, copy.dataset.width / 0.62 / copy.textContent.length)}px`;
    }
    section.classList.toggle("answered", [...fields.values()].some(entry));
  }

  // Any change to the answer removes the result of the last check.
  function changed(keys, undoable = null) {
    cleared = undoable;
    find('[name="clear"]').textContent = cleared ? "Undo clear" : "Clear";
    showInstructions();
    showAnswers();
    save(keys);
  }

  function clear() {
    const before = Object.fromEntries([...fields].map(([key, field]) => [key, entry(field)]));
    fill(cleared ?? {});
    changed([...fields.keys()], cleared ? null : before);
  }

  function type(symbol) {
    if (!lastTyped) return say(`Choose a circle, an α or a β first, and then ${symbol}.`);
    lastTyped.setRangeText(symbol, lastTyped.selectionStart, lastTyped.selectionEnd, "end");
    lastTyped.focus();
    changed([keyOf(lastTyped)]);
  }

  const commands = {
    first: () => go(0), back: () => go(step - 1), forward: () => go(step + 1), last: () => go(steps.length),
    fit: () => { fit(); bringIntoFrame(here); }, practice: () => { practice(); save(); }, check, clear,
  };
  function run(name) {
    commands[name]();
    stage.scrollIntoView({ block: "nearest" });
  }

  for (const button of section.querySelectorAll("button")) {
    button.onclick = () => (button.name ? run(button.name) : type(button.value));
  }
  boxes.addEventListener("input", ({ target }) => changed([keyOf(target)]));
  boxes.addEventListener("focusin", ({ target }) => {
    if (target.type === "text") lastTyped = target;
    if (section.matches(".fit")) highlight(target.dataset.node);
  });
  window.addEventListener("storage", ({ key }) => {
    if (key !== storageKey) return;
    fill(load().entries);
    if (practising()) showInstructions();
  });
  fill(load().entries);
  practice(load().practice === true);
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
