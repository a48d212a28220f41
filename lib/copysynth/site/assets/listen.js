// Turns an example's plain players into one transport that switches clips at the same position.
// Classic scripts and audio elements only: modules, fetch and Web Audio do not work from file://.
"use strict";

function make(name, properties = {}, ...children) {
  const element = Object.assign(document.createElement(name), properties);
  element.append(...children);
  return element;
}

function button(label, onclick, key) {
  return make("button", { type: "button", onclick }, label, key ? make("kbd", { ariaHidden: "true" }, key) : "");
}

const loading = new WeakMap();

// A host that ignores ranges leaves audio unable to seek, so over HTTP a clip is fetched whole.
function load(audio) {
  if (!loading.has(audio)) {
    loading.set(audio, (async () => {
      if (location.protocol !== "file:") audio.src = URL.createObjectURL(await (await fetch(audio.src)).blob());
      audio.preload = "auto";
      if (audio.readyState < 3) await new Promise((ready) => audio.addEventListener("canplay", ready, { once: true }));
    })());
  }
  return loading.get(audio);
}

class Player {
  static all = [];

  constructor(section) {
    this.section = section;
    this.seconds = Number(section.dataset.seconds);
    this.clips = [...section.querySelectorAll(".clip")].map((figure) => ({
      ...figure.dataset,
      whole: figure.querySelector("audio"),
      band: figure.dataset.high && figure.appendChild(make("audio", { preload: "none", src: figure.dataset.high })),
    }));
    this.systems = [...new Set(this.clips.map((clip) => clip.system))];
    this.edits = [...new Set(this.clips.map((clip) => clip.edit))];
    Object.assign(this, { clip: this.clips[0], edit: this.edits[0], time: 0, audio: null, turn: 0 });
    Object.assign(this, { playing: false, loop: false, high: false, blind: null });
    this.build();
    this.show();
    Player.all.push(this);
  }

  find(system, edit) {
    return system === this.systems[0] ? this.clips[0] : this.clips.find((c) => c.system === system && c.edit === edit);
  }

  choose(system, edit = this.edit) {
    if (this.blind) return;
    const clip = this.find(system, edit) ?? this.clips.find((each) => each.system === system);
    if (!clip) return;
    this.edit = clip === this.clips[0] ? edit : clip.edit;
    this.clip = clip;
    this.update();
  }

  toggle(name) {
    this[name] = !this[name];
    this.update();
  }

  now() {
    return this.audio ? this.audio.currentTime : this.time;
  }

  seek(time) {
    this.time = Math.min(Math.max(time, 0), this.seconds);
    if (this.audio) this.audio.currentTime = this.time;
    this.draw();
  }

  halt() {
    this.time = this.now();
    this.audio?.pause();
    this.audio = null;
  }

  // The old clip plays on until the new one is ready.
  async update() {
    const turn = ++this.turn;
    this.show();
    if (!this.playing) return this.halt();
    for (const other of Player.all) if (other !== this && other.playing) other.toggle("playing");
    const version = (clip) => (this.high ? clip.band : clip.whole);
    const next = version(this.blind ?? this.clip);
    await load(next);
    if (turn !== this.turn) return;
    this.halt();
    this.audio = Object.assign(next, { currentTime: this.time, loop: this.loop });
    next.onended = () => {
      this.toggle("playing");
      this.seek(0);
    };
    next.play().catch((error) => { if (error.name !== "AbortError") throw error; });
    for (const clip of this.clips) if (clip.edit === this.edit || clip.system === this.clip.system) load(version(clip));
    const follow = () => {
      this.draw();
      if (turn === this.turn) requestAnimationFrame(follow);
    };
    follow();
  }

  draw() {
    this.slider.value = this.now();
    this.playhead.style.left = `${Math.min(100, (100 * this.now()) / this.seconds)}%`;
  }

  show() {
    const press = (element, pressed) => element.setAttribute("aria-pressed", pressed);
    this.systemButtons.forEach((each, index) => press(each, this.systems[index] === this.clip.system));
    this.editButtons.forEach((each, index) => {
      press(each, this.edits[index] === this.edit);
      each.disabled = !this.find(this.clip.system, this.edits[index]);
    });
    press(this.loopButton, this.loop);
    press(this.highButton, this.high);
    this.playButton.textContent = this.playing ? "Pause" : "Play";
    this.section.classList.toggle("blind", Boolean(this.blind));
    const name = `${this.clip.system}, ${this.clip.edit}`;
    Object.assign(this.spectrogram, { src: this.clip.spectrogram, alt: `Spectrogram of ${name}` });
    Object.assign(this.pitch, { src: this.clip.pitch, alt: `Pitch track of ${name}` });
  }

  build() {
    const { khz, db, pitch } = this.section.dataset;
    const [low, high] = pitch.split(" ").map(Number);
    const [floor, ceiling] = db.replaceAll("-", "−").split(" ");
    const tick = (text, share) => make("span", { className: "tick", style: `bottom:${100 * share}%` }, text);
    this.playButton = Object.assign(button("Play", () => this.toggle("playing")), { className: "play" });
    this.loopButton = button("Loop", () => this.toggle("loop"), "L");
    this.highButton = Object.assign(button("Above 12 kHz", () => this.toggle("high"), "H"), { disabled: !this.clip.band });
    this.editButtons = this.edits.map((edit) => button(edit, () => this.choose(this.clip.system, edit)));
    this.systemButtons = this.systems.map((system, index) => {
      const style = `--colour:${this.clips.find((clip) => clip.system === system).colour}`;
      return button(make("span", { className: "system", style }, system), () => this.choose(system), index < 10 && `${index}`);
    });
    [this.spectrogram, this.pitch] = [make("img"), make("img")];
    this.playhead = make("div", { className: "playhead" });
    this.slider = make("input", { type: "range", className: "position", max: this.seconds, step: 0.01, value: 0, ariaLabel: "Position" });
    this.slider.oninput = () => this.seek(Number(this.slider.value));
    const stage = make("div", { className: "stage" },
      make("div", { className: "spectrum" }, this.spectrogram, ...[0, 0.5, 1].map((share) => tick(`${share * khz} kHz`, share))),
      make("div", { className: "pitch" }, make("img", { src: this.clip.pitch, alt: "Pitch track of the original" }), this.pitch,
        ...[100, 200, 400].map((hz) => tick(`${hz} Hz`, Math.log(hz / low) / Math.log(high / low)))),
      this.playhead);
    stage.onclick = (event) => this.seek((this.seconds * (event.clientX - stage.getBoundingClientRect().left)) / stage.clientWidth);
    this.panel = make("div", { className: "player" },
      make("div", { className: "controls switches", role: "group", ariaLabel: "System and edit" },
        ...this.systemButtons, make("span", { className: "gap" }), ...(this.edits.length > 1 ? this.editButtons : [])),
      stage, this.slider,
      make("p", { className: "scale note" }, `${floor} dB`, make("i"), `${ceiling} dB · ${this.seconds.toFixed(1)} s · the original's pitch is grey`),
      make("div", { className: "controls" }, this.playButton, this.loopButton, this.highButton));
    const plain = this.section.querySelector(".clips");
    plain.hidden = true;
    plain.before(this.panel);
    this.section.tabIndex = 0;
    this.section.onkeydown = (event) => this.press(event);
  }

  press(event) {
    const edits = this.edits.filter((edit) => this.find(this.clip.system, edit));
    const actions = {
      " ": () => this.toggle("playing"),
      l: () => this.toggle("loop"),
      h: () => this.highButton.click(),
      e: () => this.choose(this.clip.system, edits[(edits.indexOf(this.edit) + 1) % edits.length]),
      arrowleft: () => this.seek(this.now() - 0.5),
      arrowright: () => this.seek(this.now() + 0.5),
    };
    const action = /^\d$/.test(event.key) ? () => this.choose(this.systems[event.key]) : actions[event.key.toLowerCase()];
    const isControlsOwn = event.key === " " && event.target.matches("button, summary");
    if (!action || isControlsOwn || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }
}
