// Words and phones under the spectrogram, for the gold and each aligner. Pressing one plays it.
(() => {
  "use strict";
  const site = window.copysynth;
  const { make } = site;

  site.Lanes ??= class {
    constructor(player) {
      Object.assign(this, { player, chosen: null, group: `lanes ${Math.random()}` });
    }

    show() {
      const { clip, view } = this.player;
      if (clip !== this.clip) this.build((this.clip = clip));
      const wanted = [clip.id, view.from, view.to, this.chosen].join();
      if (wanted === this.drawn) return;
      this.drawn = wanted;
      for (const [unit, start, end] of this.units) unit.style = `left:${view.place(start)}%;width:${Math.max(0, view.place(end) - view.place(start))}%`;
      const edges = (lane) => (lane?.tiers[0] ?? []).flatMap(([, ...times]) => times.map((time) => `M${view.place(time)} 0v100`)).join("");
      const system = clip.lanes.slice(1).find((lane) => lane.name === this.chosen);
      view.trace(view.edges, [[edges(system), "stroke:#5ff0ff"], [edges(clip.lanes[0]), "stroke:#fff;stroke-dasharray:4 3"]]);
    }

    build({ lanes }) {
      this.units = [];
      this.chosen = lanes.slice(1).some((lane) => lane.name === this.chosen) ? this.chosen : lanes[1]?.name;
      this.player.view.lanes.replaceChildren(...lanes.map(({ name, colour, tiers }, index) => {
        const choice = index ? make("input", { type: "radio", name: this.group, checked: name === this.chosen, onchange: () => ((this.chosen = name), this.show()) }) : "";
        return make("div", { className: "cs-lane", style: `--colour:${colour}` }, make("label", {}, choice, name), ...tiers.map((units) => this.tier(units)));
      }));
    }

    // One stop for the Tab key; the arrow keys move along it.
    tier(units) {
      const buttons = units.map(([label, start, end], index) => {
        const play = () => end > start && this.player.request(this.player.clip, true, { time: Math.max(0, start), from: Math.max(0, start), to: end, loop: false });
        const unit = Object.assign(site.button(label, play), { title: `${label}: ${start.toFixed(3)} to ${end.toFixed(3)} s`, tabIndex: index ? -1 : 0 });
        unit.onfocus = () => (end < this.player.view.from || start > this.player.view.to) && this.player.zoom(1, start);
        unit.onkeydown = (event) => {
          const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
          if (step) (event.preventDefault(), buttons[index + step]?.focus());
        };
        this.units.push([unit, start, end]);
        return unit;
      });
      return make("div", { className: "cs-units" }, ...buttons);
    }
  };
})();
