// A spectrogram with its axes, drawn from the clip's own samples, on which a region can be chosen.
(() => {
  "use strict";
  const site = window.copysynth;
  if (site.View) return;
  const { make } = site;
  const FLOOR_DB = -110, CEILING_DB = -20, ROWS = 256, PITCH_HZ = [50, 600];
  const MAGMA = [[0, 0, 4], [28, 16, 68], [79, 18, 123], [129, 37, 129], [181, 54, 122], [229, 80, 100], [251, 135, 97], [254, 194, 135], [252, 253, 191]];
  const COLOURS = Array.from({ length: 256 }, (_, level) => {
    const stop = Math.floor(level / 32), share = (level % 32) / 32;
    return [...MAGMA[stop].map((value, channel) => value + share * (MAGMA[stop + 1][channel] - value)), 255];
  });

  // In place, for a length that is a power of two.
  function fft(real, imaginary) {
    const size = real.length;
    for (let i = 1, j = 0; i < size; i++) {
      for (let bit = size >> 1; (j ^= bit) < bit; bit >>= 1);
      if (i < j) [real[i], real[j]] = [real[j], real[i]];
    }
    for (let half = 1; half < size; half *= 2) {
      for (let k = 0; k < half; k++) {
        const cos = Math.cos((Math.PI * k) / half), sin = -Math.sin((Math.PI * k) / half);
        for (let a = k, b = k + half; a < size; a += 2 * half, b += 2 * half) {
          const x = real[b] * cos - imaginary[b] * sin, y = real[b] * sin + imaginary[b] * cos;
          real[b] = real[a] - x;
          imaginary[b] = imaginary[a] - y;
          real[a] += x;
          imaginary[a] += y;
        }
      }
    }
  }

  // Nothing is drawn above the clip's own Nyquist frequency.
  function spectrogram(clip, from, to, topHz, columns) {
    const image = new ImageData(columns, ROWS);
    const length = Math.round(clip.rate * (to - from < 1 ? 0.008 : 0.02)); // a close view resolves time, not pitch
    const size = 2 ** Math.ceil(Math.log2(clip.rate * 0.02));
    const hann = Float64Array.from({ length }, (_, n) => (1 - Math.cos((2 * Math.PI * n) / length)) / length);
    const real = new Float64Array(size), imaginary = new Float64Array(size);
    for (let column = 0; column < columns; column++) {
      const start = Math.round((from + ((column + 0.5) * (to - from)) / columns - clip.offset) * clip.rate - length / 2);
      real.fill(0);
      imaginary.fill(0);
      for (let n = 0; n < length; n++) real[n] = (clip.samples[start + n] ?? 0) * hann[n];
      fft(real, imaginary);
      for (let row = 0; row < ROWS; row++) {
        const bin = Math.round((((row + 0.5) / ROWS) * topHz * size) / clip.rate);
        const decibels = bin > size / 2 ? FLOOR_DB : 10 * Math.log10(real[bin] ** 2 + imaginary[bin] ** 2 + 1e-20);
        const level = Math.round((255 * (decibels - FLOOR_DB)) / (CEILING_DB - FLOOR_DB));
        image.data.set(COLOURS[Math.min(255, Math.max(0, level))], 4 * ((ROWS - 1 - row) * columns + column));
      }
    }
    return image;
  }

  function ticks(from, to, most) {
    const power = 10 ** Math.floor(Math.log10((to - from) / most));
    const step = power * [1, 2, 5, 10].find((factor) => (to - from) / (power * factor) <= most);
    const first = Math.ceil(from / step - 1e-9);
    return Array.from({ length: Math.floor(to / step + 1e-9) - first + 1 }, (_, n) => Number(((first + n) * step).toPrecision(6)));
  }

  function svg(className) {
    const element = document.createElementNS("http://www.w3.org/2000/svg", "svg");
    for (const [name, value] of Object.entries({ class: className, viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": true })) element.setAttribute(name, value);
    return element;
  }

  site.View = class {
    constructor(seconds, topHz, hasPitch, { onseek, onselect }) {
      Object.assign(this, { seconds, topHz, from: 0, to: seconds });
      const label = (text, share) => make("span", { className: "cs-tick", style: `bottom:${100 * share}%` }, text);
      this.canvas = make("canvas", { height: ROWS, role: "img" });
      [this.pitch, this.edges] = [svg("cs-lines"), svg("cs-lines")];
      [this.playhead, this.region, this.axis] = ["cs-playhead", "cs-region", "cs-axis"].map((className) => make("div", { className }));
      const frequencies = ticks(0, topHz / 1000, 5).map((khz) => label(`${khz} kHz`, (1000 * khz) / topHz));
      const pitches = [100, 200, 400].map((hz) => label(`${hz} Hz`, this.height(hz)));
      this.stage = make("div", { className: "cs-stage" },
        make("div", { className: "cs-spectrum" }, this.canvas, this.edges, ...frequencies),
        make("div", { className: "cs-pitch", hidden: !hasPitch }, this.pitch, ...pitches), this.region, this.playhead);
      const scale = make("p", { className: "cs-scale" }, `−${-FLOOR_DB} dB`, make("i"), `−${-CEILING_DB} dB of full scale${hasPitch ? " · pitch below, with the original's in grey" : ""}`);
      this.lanes = make("div");
      this.element = make("div", { className: "cs-view" }, this.stage, this.axis, this.lanes, scale);
      this.follow(onseek, onselect);
    }

    // A tap seeks, and a drag chooses a region.
    follow(onseek, onselect) {
      let down = null;
      const time = (event) => {
        const share = (event.clientX - this.stage.getBoundingClientRect().left) / this.stage.clientWidth;
        return this.from + Math.min(1, Math.max(0, share)) * (this.to - this.from);
      };
      const dragged = (event) => Math.abs(event.clientX - down.clientX) > 6 && [time(down), time(event)].sort((a, b) => a - b);
      this.stage.onpointerdown = (event) => this.stage.setPointerCapture((down = event).pointerId);
      this.stage.onpointermove = (event) => down && dragged(event) && this.mark(dragged(event));
      this.stage.onpointercancel = () => ((down = null), onselect());
      this.stage.onpointerup = (event) => {
        if (down) dragged(event) ? onselect(dragged(event)) : onseek(time(event));
        down = null;
      };
    }

    place(time) {
      return (100 * (time - this.from)) / (this.to - this.from);
    }

    height(hz) {
      return Math.log(hz / PITCH_HZ[0]) / Math.log(PITCH_HZ[1] / PITCH_HZ[0]);
    }

    zoom(from, to) {
      const span = Math.min(this.seconds, Math.max(0.05, to - from));
      this.from = Math.min(Math.max(0, (from + to - span) / 2), this.seconds - span);
      this.to = this.from + span;
    }

    mark(region) {
      const [left, right] = (region ?? [0, 0]).map((time) => Math.min(100, Math.max(0, this.place(time))));
      this.region.hidden = right <= left;
      this.region.style = `left:${left}%;width:${right - left}%`;
    }

    point(time) {
      this.playhead.hidden = time < this.from || time > this.to;
      this.playhead.style.left = `${this.place(time)}%`;
    }

    draw(clip, original) {
      const wanted = [clip.address, this.from, this.to, Boolean(clip.samples)].join();
      if (wanted === this.drawn) return;
      this.drawn = wanted;
      this.canvas.width = Math.min(900, this.stage.clientWidth || 600);
      this.canvas.ariaLabel = `Spectrogram of ${clip.name}`;
      if (clip.samples) this.canvas.getContext("2d").putImageData(spectrogram(clip, this.from, this.to, this.topHz, this.canvas.width), 0, 0);
      const times = ticks(this.from, this.to, this.canvas.width < 500 ? 5 : 10);
      this.axis.replaceChildren(...times.map((time) => make("span", { style: `left:${this.place(time)}%` }, `${time} s`)));
      this.trace(this.pitch, [original, clip].filter((each) => each.pitch).map((each) => [this.pitchPath(each), `stroke:${each.colour}`]));
    }

    pitchPath({ pitch: [start, step, ...track], offset }) {
      const joins = (n) => track[n - 1] && Math.abs(Math.log(track[n] / track[n - 1])) < 0.25;
      return track.map((hz, n) => (hz ? `${joins(n) ? "L" : "M"}${this.place(offset + start + n * step)} ${100 - 100 * this.height(hz)}` : "")).join("");
    }

    trace(layer, paths) {
      layer.replaceChildren(...paths.map(([d, style]) => {
        const path = document.createElementNS(layer.namespaceURI, "path");
        path.setAttribute("d", d);
        path.style = style;
        return path;
      }));
    }
  };
})();
