// The player: builds a panel for each track, and moves them all through time together.
"use strict";

const byId = (id) => document.getElementById(id);
const DASHES = [["solid", []], ["dashed", [7, 5]], ["dotted", [1, 4]]];

class Panel {
  constructor(track, index, data, painter) {
    Object.assign(this, { frames: track.frames, data, painter });
    this.colour = data.series[index % data.series.length];
    this.dash = DASHES[index % DASHES.length];
    const labels = new Set(this.frames.flatMap(([shots]) => Object.keys(shots)));
    this.scenes = [...labels].map((label) => {
      const canvas = make("canvas"), caption = make("figcaption");
      canvas.setAttribute("role", "img");
      canvas.setAttribute("aria-label", label);
      const figure = make("figure", "", make("h3", "", label), make("div", "", canvas), caption);
      return { film: new Film(this.frames.map(([shots]) => shots[label])), figure, canvas, caption };
    });
    this.legend = this.keys().map((look) => ({ look, canvas: make("canvas") }));
    this.score = make("span", "score");
    this.notes = new Notes();
    const layouts = this.frames.flatMap(([shots]) => Object.values(shots).map((shot) => shot[0]));
    const namings = new Set([...new Set(layouts)].map((number) => data.layouts[number].naming).filter(Boolean));
    const key = make("span", "key");
    Object.assign(key.style, { color: `var(--${this.colour})`, borderTopStyle: this.dash[0] });
    this.element = make("section", labels.size ? "track" : "track unpictured",
      make("h2", "", data.tracks.length > 1 ? key : "", make("span", "name", track.name), this.score),
      make("div", "stage",
        make("div", "scenes", ...this.scenes.map((scene) => scene.figure)),
        make("div", "legend", ...this.legend.map(({ look, canvas }) => make("span", "", canvas, look.meaning)),
          ...[...namings].map((naming) => make("em", "", `squares are ${naming}`)))),
      this.notes.element);
    const captioned = this.frames.some(([shots]) => Object.values(shots).some((shot) => shot[2]));
    this.element.classList.toggle("captioned", captioned);
  }

  /** One look for each meaning, for the legend. */
  keys() {
    const keys = new Map(), used = new Set();
    for (const [shots] of this.frames) {
      for (const shot of Object.values(shots)) shot[3].forEach((mark, i) => i % 2 && used.add(mark));
    }
    for (const look of this.data.looks.filter((_, mark) => used.has(mark))) {
      for (const layer of look.layers) {
        const alone = look.layers.length === 1, meaning = layer[2];
        if (meaning === "empty" || (!alone && keys.has(meaning))) continue;
        const text = alone || look.layers.every(([shape]) => ["fill", "frame"].includes(shape)) && layer[0] === "fill" ? look.text : "";
        if (!keys.get(meaning)?.alone) keys.set(meaning, { ...look, alone, meaning, layers: [layer], boxes: [[0, 0, 1]], text });
      }
    }
    const extra = (meaning, shape, colour) => keys.set(meaning, { meaning, layers: [[shape, colour]], boxes: [[0, 0, 1]], text: "" });
    for (const { film } of this.scenes) {
      film.shots.forEach((shot, t) => {
        if (shot?.[5]?.length) extra("path", "line", "blue");
        if (!keys.has("this step") && shot?.[1] >= 0 && !this.painter.isAgent(film.seek(t) && film.cells[shot[1]])) extra("this step", "frame", "red");
      });
    }
    // A heat map's shades go last, from faint to strong.
    const heat = ({ layers: [[, colour]] }) => Number(colour.match(/^heat (\d)$/)?.[1] ?? 0);
    return [...keys.values()].sort((a, b) => heat(a) - heat(b));
  }

  restyle() {
    for (const { look, canvas } of this.legend) {
      const { pen, width } = fresh(canvas);
      this.painter.mark(pen, look, 0, 0, width);
    }
  }

  /** Write a frame's score and notes, and say whether the notes are new. */
  write(frame) {
    const [, cards, score] = this.frames[frame];
    this.score.textContent = score;
    if (this.cards === String(cards)) return false;
    this.cards = String(cards);
    this.notes.write(cards.map((number) => this.data.notes[number]));
    return true;
  }

  /** The height that the notes need when folded, judged by the first frame and the wordiest few. */
  measure() {
    const sizes = (this.data.sizes ??= this.data.notes.map((note) => JSON.stringify(note).length));
    const words = this.frames.map(([, cards], t) => [cards.reduce((sum, card) => sum + sizes[card], 0), t]);
    const heights = [[0, 0], ...words.sort((a, b) => b[0] - a[0]).slice(0, 6)].map(([, t]) => {
      this.cards = null;
      this.write(t);
      this.notes.fit(() => true);
      const cards = [...this.notes.element.children].map((card) => card.getBoundingClientRect());
      return cards.at(-1)?.bottom - cards[0]?.top || 0;
    });
    this.cards = null;
    return Math.max(...heights);
  }

  show(time) {
    const frame = Math.min(time, this.frames.length - 1);
    if (this.write(frame)) this.notes.fit();
    for (const { film, figure, caption } of this.scenes) {
      figure.hidden = !film.shots[frame];
      caption.textContent = film.shots[frame]?.[2] ?? "";
    }
    for (const { film, figure, canvas } of this.scenes) if (!figure.hidden) this.painter.scene(canvas, film, frame);
  }
}

class Player {
  constructor(data) {
    this.data = data;
    this.painter = new Painter(data);
    this.panels = data.tracks.map((track, index) => new Panel(track, index, data, this.painter));
    this.end = Math.max(...this.panels.map((panel) => panel.frames.length)) - 1;
    this.time = 0;
    this.scored = this.panels.filter((panel) => panel.frames[0].length > 3);
    const scores = this.scored.flatMap((panel) => panel.frames.map((frame) => frame[3]));
    this.range = [Math.min, Math.max].map((pick) => scores.reduce((a, b) => pick(a, b), 0));
    byId("tracks").replaceChildren(...this.panels.map((panel) => panel.element));
    byId("tracks").dataset.count = this.panels.length < 3 ? this.panels.length : "many";
    byId("tracks").style.setProperty("--across", this.panels.length <= 5 ? this.panels.length : 4);
    byId("chart").hidden = this.range[0] === this.range[1];
    byId("scrubber").max = this.end;
    byId("speed").value = this.end > 3000 ? 100 : this.end > 600 ? 30 : this.end > 100 ? 10 : 3;
    byId("clock").style.minWidth = `${2 * this.end.toLocaleString("en").length + 7}ch`;
    this.listen();
    this.time = this.addressed() ?? data.start;
    this.setDark(matchMedia("(prefers-color-scheme: dark)").matches);
  }

  /** The step that the address names, as in replay.html#40. */
  addressed() {
    return /^#\d+$/.test(location.hash) ? Number(location.hash.slice(1)) : null;
  }

  listen() {
    const jump = (to) => () => { this.setPlaying(false); this.go(to()); };
    const leap = Math.max(2, Math.round(this.end / 10));
    const pace = (change) => () => {
      const speed = byId("speed");
      speed.selectedIndex = Math.max(0, Math.min(speed.selectedIndex + change, speed.length - 1));
    };
    const keys = {
      " ": () => this.setPlaying(!this.playing),
      ArrowLeft: jump(() => this.time - 1), ArrowRight: jump(() => this.time + 1),
      PageUp: jump(() => this.time - 1), PageDown: jump(() => this.time + 1), // a presenter's remote
      "[": jump(() => this.time - leap), "]": jump(() => this.time + leap),
      Home: jump(() => 0), End: jump(() => this.end),
      "+": pace(1), "=": pace(1), "-": pace(-1),
      d: () => this.setDark(!this.dark),
    };
    const buttons = { play: " ", back: "ArrowLeft", next: "ArrowRight", first: "Home", last: "End", theme: "d" };
    for (const [id, key] of Object.entries(buttons)) byId(id).onclick = keys[key];
    byId("scrubber").oninput = jump(() => Number(byId("scrubber").value));
    addEventListener("keydown", (event) => {
      const command = keys[event.key] ?? keys[event.key.toLowerCase()];
      if (!command || event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.key === " " && event.target.closest?.("button, summary, select")) return; // it presses that
      event.preventDefault();
      command();
    });
    addEventListener("hashchange", jump(() => this.addressed() ?? this.time));
    matchMedia("(prefers-color-scheme: dark)").onchange = (event) => this.setDark(event.matches);
    addEventListener("resize", () => this.setDark(this.dark));
  }

  setDark(dark) {
    this.dark = dark;
    this.painter.colours = this.data.palettes[dark ? "dark" : "light"];
    const style = document.documentElement.style;
    style.colorScheme = dark ? "dark" : "light";
    for (const [name, colour] of Object.entries(this.painter.colours)) style.setProperty(`--${name}`, colour);
    for (const panel of this.panels) panel.restyle();
    this.fit();
    this.go(this.time);
  }

  /** Side by side, the notes get the height that they seem to need and the pictures get the rest. */
  fit() {
    this.makeRoom(Math.max(...this.panels.map((panel) => panel.measure())));
  }

  makeRoom(height) {
    this.room = height;
    byId("tracks").style.setProperty("--notes", `min(${Math.ceil(height) + 8}px, 58%)`);
  }

  setPlaying(playing) {
    this.playing = playing;
    byId("play").setAttribute("aria-pressed", playing);
    cancelAnimationFrame(this.request);
    if (!playing) return;
    if (this.time === this.end) this.go(0);
    let due = 0, before;
    const tick = (now) => {
      due += (Math.min(now - (before ?? now), 250) / 1000) * byId("speed").value;
      before = now;
      if (due >= 1) this.go(this.time + Math.floor(due));
      due %= 1;
      if (this.time < this.end) this.request = requestAnimationFrame(tick);
      else this.setPlaying(false);
    };
    this.request = requestAnimationFrame(tick);
  }

  go(time) {
    this.time = Math.max(0, Math.min(time, this.end));
    byId("scrubber").value = this.time;
    byId("clock").textContent = `step ${this.time.toLocaleString("en")} / ${this.end.toLocaleString("en")}`;
    for (const panel of this.panels) panel.show(this.time);
    // A step may need more room than those that were measured.
    const cut = this.panels.length > 1 ? this.panels.filter(({ notes }) => notes.overflows && !notes.wishes.size) : [];
    const needed = Math.max(0, ...cut.map(({ notes }) => notes.element.scrollHeight));
    if (needed > this.room) {
      this.makeRoom(needed);
      for (const panel of this.panels) panel.show(this.time);
    }
    this.chart();
  }

  /** Each track's running score, strong up to now and pale beyond. */
  chart() {
    const { pen, width, height } = fresh(byId("chart")), [low, high] = this.range;
    if (!width) return;
    const x = (t) => 8 + ((width - 16) * t) / (this.end || 1);
    const stride = Math.ceil(this.end / width) || 1;
    for (const { frames, colour, dash } of this.scored) {
      const y = (t) => 4 + ((height - 8) * (high - frames[t][3])) / (high - low);
      const now = Math.min(this.time, frames.length - 1);
      for (const [last, alpha] of [[frames.length - 1, "44"], [now, ""]]) {
        pen.beginPath();
        for (let t = 0; t < last; t += stride) pen.lineTo(x(t), y(t));
        pen.lineTo(x(last), y(last));
        pen.setLineDash(dash[1]);
        pen.lineWidth = 2;
        pen.strokeStyle = pen.fillStyle = this.painter.colours[colour] + alpha;
        pen.stroke();
      }
      pen.beginPath();
      pen.arc(x(now), y(now), 4, 0, 2 * Math.PI);
      pen.fill();
    }
  }
}

async function start() {
  const bytes = Uint8Array.from(atob(byId("data").textContent), (letter) => letter.charCodeAt(0));
  const text = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  window.player = new Player(await new Response(text).json());
}

start();
