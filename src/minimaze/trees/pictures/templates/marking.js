"use strict";

// Marks what a student typed, as marking.py does. Which numbers are right comes from there.

const NUMBER = /^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|Infinity)$/;
const EDGES = { alpha: "α", beta: "β" };

function plainText(text) {
  return text.normalize("NFKC").trim().toLowerCase().replace(/[−–—‒‐‑]/g, "-")
    .replace(/∞|inf(inity)?/g, "Infinity");
}

// A number or a fraction, or NaN.
function readNumber(word) {
  const [top, bottom = "1", ...more] = word.split("/").map((each) => each.trim());
  return NUMBER.test(top) && /^[1-9]\d*$/.test(bottom) && !more.length ? top / bottom : NaN;
}

// What is in a circle: a number for each of `players`, perhaps after the sign of a bound, or null.
function readValue(text, players) {
  const [, sign, rest] = plainText(text).match(/^(<=?|>=?|[=≤≥]?)\s*(.*)$/s);
  const words = players > 1 ? rest.replace(/^[([](.*)[)\]]$/s, "$1").trim().split(/\s*[,;]\s*|\s+/) : [rest];
  const values = words.map(readNumber);
  if (values.length !== players || values.some(Number.isNaN)) return null;
  return { sign: { "<": "≤", ">": "≥" }[sign[0]] ?? (sign || "="), values };
}

// The values that α or β takes in turn, or null.
function readHistory(text) {
  const words = plainText(text).replace(/^(α|β|alpha|beta)?\s*=?/, "").split(/->|[\s,;→]/);
  const values = words.filter(Boolean).map(readNumber);
  return values.some(Number.isNaN) ? null : values;
}

// `typed(kind, node)` is a field's text, or whether a cut is ticked. The verdict has a `text`, a
// `tone` of "pass", "fail" or "", and the `kind` and `node` of the field that it is about.
function markAnswer({ nodes, questions }, typed) {
  const players = nodes[0].accepted?.length;
  const below = (node) => [node, ...nodes[node].children.flatMap(below)];
  const crossed = (node) => typed("cut", node)
    || (nodes[node].children.length > 0 && nodes[node].children.every(crossed));
  const among = (accepted, value) => accepted.some((each) => Number(each) === value);

  function unreadable() {
    for (const [node, { name }] of nodes.entries()) {
      for (const kind of ["value", "alpha", "beta"]) {
        const text = typed(kind, node);
        if (!text || (kind === "value" ? readValue(text, players) : readHistory(text))) continue;
        let example = "numbers, such as -inf 3";
        if (kind === "value") example = "one number, such as 3, 2.5, 1/3 or ≤ 2";
        if (players > 1) example = `${players} numbers, with commas between them`;
        return { text: `Cannot read “${text}” at ${name}. Type ${example}.`, tone: "fail", kind, node };
      }
    }
  }

  // A wrong α or β is a mistake on entering the node if the node never changes it.
  function windowFault(node, entering) {
    for (const [kind, letter] of Object.entries(EDGES)) {
      const edge = nodes[node][kind], written = readHistory(typed(kind, node) || "");
      if (!edge || (entering && edge.histories[0].length > 1)) continue;
      const endsWith = (right) => written.length <= right.length
        && written.every((value, i) => among(right.at(i - written.length), value));
      if (edge.histories.some(endsWith)) continue;
      const text = `you wrote ${letter} = ${typed(kind, node)} at ${nodes[node].name}, where ${letter} = ${edge.shown}.`;
      return { text, kind, node };
    }
  }

  function fault({ kind, node }) {
    const { name, accepted, signs } = nodes[node];
    if (kind === "enter") return windowFault(node, true);
    if (kind === "examined") {
      return crossed(node) && { text: `you cut ${name}, which is examined.`, kind: "cut", node };
    }
    if (kind === "cut") {
      if (!crossed(node)) return { text: `you did not cut ${name}.`, kind, node };
      const filled = below(node).find((each) => typed("value", each));
      return filled && {
        text: `you filled in ${nodes[filled].name}, which is never examined.`, kind: "value", node: filled,
      };
    }
    const given = readValue(typed("value", node), players);
    if (given.values.every((value, i) => among(accepted[i], value)) && signs.includes(given.sign)) return windowFault(node, false);
    return { text: `you wrote ${typed("value", node)} at ${name}.`, kind, node };
  }

  function firstMistake() {
    for (const [place, question] of questions.entries()) {
      const { kind, node, step, why } = question;
      if (kind === "value" && !typed(kind, node)) {
        const begun = questions.slice(0, place).some((each) => each.kind === "value");
        const text = `${begun ? "Right so far. Next," : "First,"} give ${nodes[node].name} ${players > 1 ? "its payoffs" : "a number"}.`;
        return { text, tone: "", kind, node };
      }
      const found = fault(question);
      if (found) return { ...found, text: `First mistake, at step ${step}: ${found.text} ${why}`, tone: "fail" };
    }
  }

  return unreadable() ?? firstMistake() ?? { text: "All correct.", tone: "pass" };
}
