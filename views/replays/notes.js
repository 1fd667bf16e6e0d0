// The notes beside a picture. Text from the episode only ever goes in as text nodes, so it can
// never become markup.
"use strict";

const SHORT = ["Action", "Reward", "Step"]; // notes that never fold
const MAIN = ["Why", "Players", "Outcome", "End", "Report", "Frontier", "Reached", "Tree"]; // nor do these, unless asked

function make(tag, className = "", ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children); // a string becomes a text node
  return element;
}

/** A note, in one of the forms that notes.py gives. */
function render(note) {
  if (typeof note === "string") {
    if (!/\n.*(  |[│├└])/s.test(note)) return make("div", "text", note);
    // Text that is laid out in columns is made small enough for them, within reason.
    const lines = make("div", "lines", note), aligned = note.split("\n").filter((line) => /  |[│├└]/.test(line));
    lines.style.setProperty("--letters", Math.max(...aligned.map((line) => line.length)));
    return lines;
  }
  if (Array.isArray(note)) return make("div", "", ...note.map(render));
  if (note.chips) return make("div", "chips", ...note.chips.map((text) => make("span", "", text)));
  if (note.tree) {
    return make("div", "tree", ...note.tree.map(([stem, text, style]) => make("div", "", stem, make("span", style, text))));
  }
  if (note.fields) {
    const rows = note.fields.map(([name, value]) => make("tr", "", make("th", "", name), make("td", "", render(value))));
    return make("table", "", ...rows);
  }
  if (note.table) {
    const cell = (tag) => (words) => make(tag, /^[-+]?[\d.,]+$/.test(words) ? "figure" : "", words);
    const [header, ...rows] = note.table;
    const table = make("table", "rows", make("tr", "", ...header.map(cell("th"))), ...rows.map((row) => make("tr", "", ...row.map(cell("td")))));
    rows[0]?.forEach((_, i) => { table.rows[0].cells[i].className = table.rows[1].cells[i].className; });
    return table;
  }
  if (note.bars) {
    // Bars grow from a line at zero: losses to the left, and gains to the right.
    const lengths = note.bars.map((bar) => bar[2]), low = Math.min(0, ...lengths);
    const share = (length) => `${(100 * length) / (Math.max(0, ...lengths) - low || 1)}%`;
    return make("div", "bars", ...note.bars.flatMap(([name, value, length, isBest]) => {
      const best = isBest ? "best" : "", bar = make("i", best), zero = make("b");
      Object.assign(bar.style, { left: share(Math.min(length, 0) - low), width: share(Math.abs(length)) });
      zero.style.left = share(-low);
      return [make("span", best, name), make("div", "", bar, zero), make("span", `value ${best}`, value)];
    }));
  }
  const line = [note.claim, make("small", "", note.by)];
  if (!note.from.length) return make("div", "", ...line);
  return Object.assign(make("details", "", make("summary", "", ...line), ...note.from.map(render)), { open: true });
}

/** A note on one line, for when it is folded. */
function gist(note) {
  if (typeof note === "string") return note;
  if (Array.isArray(note)) return note.map(gist).join("; ");
  if (note.fields) return note.fields.map(([name, value]) => `${name} ${gist(value)}`).join(", ");
  if (note.bars) return [...note.bars].sort((a, b) => b[2] - a[2]).map(([name, value]) => `${name}: ${value}`).join(", ");
  return note.chips?.join(", ") ?? note.table?.slice(1).map((row) => row[0]).join(", ") ?? note.claim ?? "…";
}

/** A panel's notes. Where room is short the lesser ones fold, until the reader says otherwise. */
class Notes {
  constructor() {
    this.element = make("div", "notes");
    this.wishes = new Map(); // by label: whether the reader wants it open
  }

  write(notes) {
    const focused = this.element.contains(document.activeElement) && document.activeElement.closest(".note")?.dataset.label;
    this.element.replaceChildren(...notes.map(([label, note]) => this.card(label, note)));
    for (const card of this.element.children) {
      if (card.dataset.label === focused) card.querySelector("button")?.focus({ preventScroll: true });
    }
  }

  card(label, note) {
    const button = make("button", "fold", label);
    const card = make("div", "note", make("h3", "", SHORT.includes(label) ? label : button), make("div", "whole", render(note)));
    card.dataset.label = label;
    card.gist = () => gist(note);
    this.setOpen(card, this.wishes.get(label) ?? true);
    button.onclick = () => {
      this.wishes.set(label, card.classList.contains("folded"));
      this.setOpen(card, this.wishes.get(label));
      if (this.wishes.get(label)) this.reveal(card);
    };
    return card;
  }

  setOpen(card, open) {
    if (!open && !card.querySelector(".gist")) card.append(make("div", "gist", card.gist()));
    card.classList.toggle("folded", !open);
    card.querySelector("button")?.setAttribute("aria-expanded", open);
  }

  get overflows() {
    return this.element.scrollHeight > this.element.clientHeight + 1;
  }

  /** While `tooTall`, fold the lesser notes from the last, and then the deepest steps of a proof. */
  fit(tooTall = () => this.overflows) {
    const lesser = ({ dataset: { label } }) => ![...SHORT, ...MAIN, ...this.wishes.keys()].includes(label);
    for (const card of [...this.element.children].filter(lesser).reverse()) {
      if (!tooTall()) break;
      const height = card.offsetHeight;
      this.setOpen(card, false);
      if (card.offsetHeight > height - 6) this.setOpen(card, true);
    }
    for (let depth = 6; depth > 0 && tooTall(); depth--) {
      for (const step of this.element.querySelectorAll("details ".repeat(depth))) step.open = false;
    }
    this.reveal(this.element.querySelector(".now"));
  }

  /** Scroll the notes, and not the notebook around them as scrollIntoView would. */
  reveal(part) {
    if (!part) return;
    const box = this.element.getBoundingClientRect(), { top, bottom } = part.getBoundingClientRect();
    if (bottom > box.bottom || top < box.top + 48) this.element.scrollTop += top - box.top - box.height / 2;
  }
}
