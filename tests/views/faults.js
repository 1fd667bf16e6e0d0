// Go through a replay, and list whatever a reader could not see or read.
async () => {
  for (let wait = 0; !window.player && wait < 600; wait++) await new Promise((done) => setTimeout(done, 50));
  const faults = new Set(), all = (selector) => [...document.querySelectorAll(selector)];
  const phone = innerWidth <= 640, { end } = player, times = Math.min(end, 24);
  for (let i = 0; i <= times; i++) {
    player.go(Math.round((i * end) / (times || 1)));
    const check = (selector, fault, test) => {
      for (const element of all(selector)) {
        if (element.getClientRects().length && test(element)) faults.add(`${fault}: ${element.closest(".note")?.dataset.label ?? selector}`);
      }
    };
    const tall = (element) => element.scrollHeight > element.clientHeight + 1;
    check("html, header, main, footer, .track, .notes, .whole:not(:has(.tree))", "too wide", (e) => e.scrollWidth > e.clientWidth + 1);
    check(phone ? "html, .stage" : "html, main, .stage", "too tall", tall);
    check(".notes:not(:has(.tree))", "notes hidden", tall);
    check("figure canvas", "picture too small", (e) => Math.min(e.clientWidth, e.clientHeight) < 100);
    check(".notes *", "writing too small", (e) => parseFloat(getComputedStyle(e).fontSize) < 8);
    check(".score, .value, .figure, .name", "a word is broken", (element) => {
      const range = document.createRange();
      range.selectNodeContents(element);
      const lines = new Set([...range.getClientRects()].map((box) => Math.round(box.top)));
      return lines.size > element.textContent.trim().split(" ").length;
    });
    check(".now", "out of sight", (element) => {
      const box = element.getBoundingClientRect(), notes = element.closest(".notes").getBoundingClientRect();
      return box.top < notes.top || box.bottom > notes.bottom + 1;
    });
    for (const { scenes, legend } of player.panels) {
      const keys = new Set(["empty", ...legend.map(({ look }) => look.meaning)]);
      for (const mark of new Set(scenes.filter(({ figure }) => !figure.hidden).flatMap(({ film }) => film.cells))) {
        for (const [, , word] of player.data.looks[mark].layers) if (!keys.has(word)) faults.add(`not in the legend: ${word}`);
      }
    }
  }
  return [...faults];
}
