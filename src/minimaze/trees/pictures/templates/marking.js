"use strict";

// Checks what a student typed, as verdicts.py does. page.py supplies the hashes of what is true.

const NUMBER = /^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|Infinity)$/;
const EDGES = { alpha: "α", beta: "β" };
const SIGNS = { "<=": "≤", "=<": "≤", ">=": "≥", "=>": "≥", "": "=" };
const TWO_DECIMALS = 0.005000001;
const CUT_RULE = "Compare the value so far at its parent with β if MAX moves there, or with α if MIN does.";

function plainText(text) {
  return text.normalize("NFKC").trim().toLowerCase().replace(/[−–—‒‐‑]/g, "-")
    .replace(/∞|inf(inity)?/g, "Infinity");
}

// Read a number or a fraction. Anything else gives NaN.
function readNumber(word) {
  const [top, bottom = "1", ...more] = word.split("/").map((each) => each.trim());
  return NUMBER.test(top) && /^[1-9]\d*$/.test(bottom) && !more.length ? top / bottom : NaN;
}

// Read a circle: an optional sign, and a number for each of `players`. Anything else gives null.
function readValue(text, players) {
  const [, sign, rest] = plainText(text).match(/^(=[<>]|[<>]=?|[=≤≥]?)\s*(.*)$/s);
  const words = players > 1 ? rest.replace(/^[([](.*)[)\]]$/s, "$1").trim().split(/\s*[,;]\s*|\s+/) : [rest];
  const values = words.map(readNumber);
  if (values.length !== players || values.some(Number.isNaN)) return null;
  return { sign: SIGNS[sign] ?? sign, values };
}

// Read the values of α or β, in order. Anything else gives null.
function readHistory(text) {
  const words = plainText(text).replace(/^(α|β|alpha|beta)?\s*=?/, "").split(/->|[\s,;→]/);
  const values = words.filter(Boolean).map(readNumber);
  return values.some(Number.isNaN) ? null : values;
}

// These two are `_bits` and `_hash` in page.py.
function bits(number) {
  const view = new DataView(new ArrayBuffer(8));
  view.setFloat64(0, number + 0);
  return view.getBigUint64(0).toString(16).padStart(16, "0");
}

function hash(fact) {
  let total = 0xcbf29ce484222325n;
  for (const letter of fact) total = BigInt.asUintN(64, (total ^ BigInt(letter.codePointAt(0))) * 0x100000001b3n);
  return total.toString(16);
}

// `typed(kind, node)` is a box's text, or whether a cut is ticked. The verdict has a `text`, a
// `tone` of "pass", "fail" or "", and the `kind` and `node` of the box that it is about.
function markAnswer({ nodes, players, facts, reasons }, typed) {
  const hashes = new Set(facts);
  const holds = (node, fact) => hashes.has(hash(`${node} ${fact}`));
  const below = (node) => [node, ...nodes[node].children.flatMap(below)];
  const crossed = (node) => typed("cut", node)
    || (nodes[node].children.length > 0 && nodes[node].children.every(crossed));
  const written = (node) => nodes[node].given?.map(Number) ?? readValue(typed("value", node), players).values;
  const isAsInKey = (node) => written(node).every((value, seat) => holds(node, `value ${seat} ${bits(value)}`));
  let hasBegun = false;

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

  // A worked page explains a mistake by a step of the search. A blank page only gives the rule.
  function mistake(question, text, box, rule = "") {
    const { step, why = rule } = reasons[question] ?? {};
    return { ...box, text: `First mistake${step ? `, at step ${step}` : ""}: ${text} ${why}`.trim(), tone: "fail" };
  }

  // With `entering`, check only the α and β that came from the parent.
  function windowMistake(node, entering) {
    for (const [kind, letter] of Object.entries(EDGES)) {
      const values = readHistory(typed(kind, node) || "").map(bits);
      const endsHistory = (which) => values.every((value, i) => holds(node, `${kind} ${which} ${values.length - 1 - i} ${value}`));
      const startsWrong = values.length > 1 && !holds(node, `${kind} inherits ${values[0]}`);
      if (endsHistory(0) || endsHistory(1)) continue;
      if (entering && !startsWrong && !holds(node, `${kind} never changes`)) continue;
      const right = nodes[node][kind] ? `, where ${letter} = ${nodes[node][kind]}` : "";
      const text = `you wrote ${letter} = ${typed(kind, node)} at ${nodes[node].name}${right}.`;
      const rule = entering ? `Look at the ${letter} that it starts with.` : "MAX raises α to its value so far, and MIN lowers β.";
      return mistake(`${entering ? "enter" : "value"} ${node}`, text, { kind, node }, rule);
    }
  }

  // Under maxn, any best move is right, and its parent must use it.
  function isRight(node) {
    if (players === 1) return isAsInKey(node);
    const { children, mover, chances } = nodes[node];
    if ([node, ...children].every(isAsInKey)) return true;
    const own = written(node), theirs = children.map(written);
    if (mover !== null) return theirs.some((each) => `${each}` === `${own}`) && theirs.every((each) => each[mover] <= own[mover]);
    const mean = (seat) => theirs.reduce((sum, each, i) => sum + chances[i] * each[seat], 0);
    return own.every((value, seat) => Math.abs(value - mean(seat)) <= TWO_DECIMALS);
  }

  function valueMistake(node) {
    const { name, rule } = nodes[node], text = typed("value", node), box = { kind: "value", node };
    if (!text) {
      return { ...box, text: `${hasBegun ? "Right so far. Next," : "First,"} give ${name} ${players > 1 ? "its payoffs" : "a number"}.`, tone: "" };
    }
    hasBegun = true;
    const { sign } = readValue(text, players), wrote = `you wrote ${text} at ${name}.`;
    if ("<>".includes(sign)) return mistake(`value ${node}`, `${wrote} A bound includes its number, so it is written with ≤ or ≥.`, box);
    if (!isRight(node)) return mistake(`value ${node}`, wrote, box, rule);
    if (!holds(node, `sign ${sign}`)) return mistake(`value ${node}`, wrote, box, "The number is right, but the sign is not.");
    return windowMistake(node, false);
  }

  function cutMistake(node) {
    if (!crossed(node)) return mistake(`cut ${node}`, `you did not cut ${nodes[node].name}.`, { kind: "cut", node }, CUT_RULE);
    for (const each of below(node)) {
      const kind = ["value", "alpha", "beta"].find((kind) => typed(kind, each));
      if (kind) return mistake(`cut ${node}`, `you filled in ${nodes[each].name}, which is never examined.`, { kind, node: each });
    }
  }

  function firstMistake(node) {
    const { name, children } = nodes[node];
    if (!holds(node, "is examined")) return cutMistake(node);
    if (node > 0 && crossed(node)) return mistake(`examined ${node}`, `you cut ${name}, which is examined.`, { kind: "cut", node }, CUT_RULE);
    if (!children.length) return undefined;
    let found = windowMistake(node, true);
    for (const child of children) found ??= firstMistake(child);
    return found ?? valueMistake(node);
  }

  return unreadable() ?? firstMistake(0) ?? { text: "All correct.", tone: "pass" };
}
