/** Drawing a game tree by pointer, touch or keyboard, and writing it as text. */

import { byId, make } from "./dom";
import type { TreeNode } from "./protocol";

const ROW_HEIGHT = 58;
const MAX_NODES = 200;
const LEAST_COLUMN = 30; // pixels, so that a finger can hit a leaf
const MOST_COLUMN = 64;
const LEAF = /\([^)]*\)?|[^\s,;[\]]+/g; // a number, an unknown, or payoffs in brackets

/** A node as it is drawn. `column` is counted in leaves from the left. */
interface Spot {
  node: TreeNode;
  parent?: Spot;
  kind: string;
  depth: number;
  column: number;
  label: string;
}

const newLeaf = (): TreeNode => ({ children: [], value: "0" });
const leavesOf = (node: TreeNode): TreeNode[] =>
  node.children.length ? node.children.flatMap(leavesOf) : [node];

/** Return the kind of the nodes below, unless they have their own. A chance node takes no turn. */
function nextTurn(kind: string, turn: string): string {
  return { max: "min", min: "max" }[kind] ?? turn;
}

/** Return a tree in which each node at depth d has `shape[d]` children. */
export function treeOfShape([count, ...rest]: number[]): TreeNode {
  return count ? { children: Array.from({ length: count }, () => treeOfShape(rest)) } : newLeaf();
}

/** Return nested lists if those can say everything, and otherwise an outline. */
export function treeText(root: TreeNode): string {
  const isPlain = (node: TreeNode): boolean =>
    !(node.kind || node.name || node.move) &&
    !(node.children.length && node.value) &&
    node.children.every(isPlain);
  const lists = (node: TreeNode): string =>
    node.children.length ? `[${node.children.map(lists).join(", ")}]` : node.value || "0";
  function outline(node: TreeNode, turn: string, indent: string): string[] {
    const kind = node.kind ?? turn;
    const isInner = node.children.length > 0;
    const value = isInner ? node.value : node.value || "0";
    const parts = [node.move && `${node.move}:`, node.name, isInner && `(${kind})`];
    parts.push(value && (isInner || node.name ? `= ${value}` : value));
    const below = node.children.flatMap((each) =>
      outline(each, nextTurn(kind, turn), `${indent}  `),
    );
    return [indent + parts.filter(Boolean).join(" "), ...below];
  }
  return isPlain(root) ? lists(root) : outline(root, "max", "").join("\n");
}

function layOut(root: TreeNode): Spot[] {
  const spots: Spot[] = [];
  let leaves = 0;
  function place(node: TreeNode, turn: string, path: number[], parent?: Spot): Spot {
    const kind = node.children.length ? (node.kind ?? turn) : "leaf";
    const label = `${kind} ${path.join(".") || "root"}`;
    const spot = { node, parent, kind, depth: path.length, column: leaves + 0.5, label };
    spots.push(spot);
    const below = node.children.map((each, index) =>
      place(each, nextTurn(kind, turn), [...path, index + 1], spot),
    );
    if (below.length) spot.column = ((below[0]?.column ?? 0) + (below.at(-1)?.column ?? 0)) / 2;
    else leaves++;
    return spot;
  }
  place(root, "max", []);
  return spots;
}

export class Drawer {
  /** Called with the tree's text after the student changes the drawing. */
  onChange = (_text: string) => {};
  private root = newLeaf();
  private chosen = this.root;
  private spots: Spot[] = [];
  private row = byId<HTMLInputElement>("leaves");
  private chance = byId<HTMLInputElement>("chance");

  constructor() {
    byId("add-branch").onclick = () => this.addBranch();
    byId("remove-branch").onclick = () => this.removeBranch();
    for (const button of byId("kinds").querySelectorAll("button")) {
      button.onclick = () => this.setKind(button.value);
    }
    this.row.oninput = () => this.readRow();
    this.chance.oninput = () => {
      this.chosen.move = this.chance.value.trim() || undefined;
      this.changed();
    };
    byId("drawing").onkeydown = (event) => this.press(event);
    new ResizeObserver(() => this.draw()).observe(byId("drawing-width"));
  }

  /** Draw this tree. With no tree, the text cannot be read, so the drawing is switched off. */
  show(root?: TreeNode): void {
    byId<HTMLFieldSetElement>("drawer").disabled = !root;
    if (!root) return;
    this.root = this.chosen = root;
    this.draw();
    this.showRow();
  }

  private get spot(): Spot | undefined {
    return this.spots.find(({ node }) => node === this.chosen);
  }

  private changed(): void {
    this.draw();
    if (document.activeElement !== this.row) this.showRow();
    this.onChange(treeText(this.root));
  }

  private addBranch(): void {
    const { chosen } = this;
    if (this.spots.length >= MAX_NODES) return;
    if (!chosen.children.length) {
      chosen.children.push({ children: [], value: chosen.value });
      chosen.value = undefined;
    }
    chosen.children.push(newLeaf());
    this.changed();
  }

  private removeBranch(): void {
    const parent = this.spot?.parent?.node;
    if (!parent || (parent === this.root && parent.children.length === 1)) return;
    const index = parent.children.indexOf(this.chosen);
    parent.children.splice(index, 1);
    if (!parent.children.length) Object.assign(parent, newLeaf(), { kind: undefined });
    this.chosen = parent.children[Math.max(index - 1, 0)] ?? parent;
    this.changed();
  }

  private setKind(kind: string): void {
    const { chosen } = this;
    if (!chosen.children.length || this.spot?.kind === kind) return;
    if (this.spot?.kind === "chance") for (const child of chosen.children) child.move = undefined;
    chosen.kind = undefined;
    if (layOut(this.root).find(({ node }) => node === chosen)?.kind !== kind) chosen.kind = kind;
    this.changed();
  }

  private readRow(): void {
    const typed = this.row.value.match(LEAF) ?? [];
    const leaves = leavesOf(this.root);
    leaves.forEach((leaf, index) => {
      leaf.value = typed[index] ?? "0";
    });
    const counts = `The tree has ${leaves.length} leaves, and you typed ${typed.length}.`;
    byId("leaf-count").textContent = typed.length === leaves.length ? "" : counts;
    this.changed();
  }

  private showRow(): void {
    this.row.value = leavesOf(this.root)
      .map(({ value }) => value)
      .join(" ");
    byId("leaf-count").textContent = "";
  }

  private press(event: KeyboardEvent): void {
    const { spot } = this;
    if (!spot || event.ctrlKey || event.metaKey || event.altKey) return;
    const level = this.spots.filter(({ depth }) => depth === spot.depth);
    const go = (node?: TreeNode) => this.choose(node ?? this.chosen);
    const kinds = ["max", "min", "chance"];
    const actions: Record<string, () => void> = {
      ArrowUp: () => go(spot.parent?.node),
      ArrowDown: () => go(spot.node.children[0]),
      ArrowLeft: () => go(level[level.indexOf(spot) - 1]?.node),
      ArrowRight: () => go(level[level.indexOf(spot) + 1]?.node),
      "+": () => this.addBranch(),
      Delete: () => this.removeBranch(),
      Backspace: () => this.removeBranch(),
      k: () => this.setKind(kinds[(kinds.indexOf(spot.kind) + 1) % kinds.length] ?? "max"),
    };
    if (!actions[event.key]) return;
    event.preventDefault();
    actions[event.key]?.();
  }

  private choose(node: TreeNode): void {
    this.chosen = node;
    this.draw();
  }

  private draw(): void {
    const drawing = byId("drawing");
    const hadFocus = drawing.contains(document.activeElement);
    const leaves = leavesOf(this.root);
    const longest = Math.max(...leaves.map(({ value }) => value?.length ?? 0));
    const fitting = Math.min(byId("drawing-width").clientWidth / leaves.length, MOST_COLUMN);
    const column = Math.max(fitting, LEAST_COLUMN, 8.5 * longest + 12);
    const centre = (spot: Spot) => [spot.column * column, 22 + spot.depth * ROW_HEIGHT];
    this.spots = layOut(this.root);
    drawing.style.width = `${Math.floor(column * leaves.length)}px`;
    drawing.style.height = `${44 + Math.max(...this.spots.map((s) => s.depth)) * ROW_HEIGHT}px`;
    const lines = this.spots.map((s) => (s.parent ? `M${centre(s.parent)}L${centre(s)}` : ""));
    drawing.querySelector("path")?.setAttribute("d", lines.join(""));
    const buttons = this.spots.map((spot) => {
      const button = this.nodeButton(spot);
      const [x, y] = centre(spot);
      Object.assign(button.style, { left: `${x}px`, top: `${y}px` });
      return button;
    });
    byId("nodes").replaceChildren(...buttons);
    if (hadFocus) buttons.find((button) => button.tabIndex === 0)?.focus();
    this.showTools();
  }

  private nodeButton({ node, kind, label }: Spot): HTMLButtonElement {
    const isChosen = node === this.chosen;
    const symbol = { leaf: node.value, max: "▲", min: "▼", chance: "●" }[kind];
    const button = make("button", { type: "button", tabIndex: isChosen ? 0 : -1 });
    button.append(symbol ?? kind.replace("player ", "P"));
    button.ariaLabel = kind === "leaf" ? `${label}: ${node.value}` : label;
    button.ariaCurrent = `${isChosen}`;
    button.onclick = () => this.choose(node);
    Object.assign(button.dataset, { kind, move: node.move ?? "" });
    return button;
  }

  private showTools(): void {
    const { spot } = this;
    for (const button of byId("kinds").querySelectorAll("button")) {
      button.ariaPressed = `${button.value === spot?.kind}`;
      button.disabled = spot?.kind === "leaf";
    }
    byId("remove-branch").ariaDisabled = `${!spot?.parent}`;
    byId("chance-field").hidden = spot?.parent?.kind !== "chance";
    if (document.activeElement !== this.chance) this.chance.value = this.chosen.move ?? "";
  }
}
