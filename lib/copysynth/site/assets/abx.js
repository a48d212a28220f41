// A blind ABX trial: A is the original, B the chosen clip, and X one of them at random.
"use strict";

// The probability of at least `right` right answers in `trials` by guessing.
function chance(right, trials) {
  let term = 0.5 ** trials;
  let sum = 0;
  for (let count = trials; count >= right; count--) {
    sum += term;
    term *= count / (trials - count + 1);
  }
  return sum;
}

function addAbx(player) {
  let sounds, right, trials;
  const tally = make("p", { className: "tally", role: "status" });
  const listen = ["A", "B", "X"].map((name) => button(name, () => hear(name)));
  const answers = ["A", "B"].map((name) => button(`X is ${name}`, () => answer(name)));
  const controls = make("div", { className: "controls" }, ...listen, make("span", { className: "gap" }), ...answers);
  const trial = make("div", { className: "abx", hidden: true }, controls, tally);
  const start = button("Blind ABX trial", () => (player.blind ? end() : begin()));

  function begin() {
    const others = player.clips.slice(1);
    sounds = { A: player.clips[0], B: others.includes(player.clip) ? player.clip : others[0] };
    right = trials = 0;
    tally.textContent = `A is the original, and B is ${sounds.B.system}, ${sounds.B.edit}. Which is X? Decide on the number of trials before you start.`;
    deal();
  }

  // Both are loaded first and playback stops, so that no delay or sound carries the answer.
  function deal() {
    for (const clip of [sounds.A, sounds.B]) [clip.whole, clip.band].filter(Boolean).forEach(load);
    sounds.X = crypto.getRandomValues(new Uint8Array(1))[0] & 1 ? sounds.A : sounds.B;
    set(sounds.A, null);
  }

  function hear(name) {
    set(sounds[name], name);
  }

  function answer(name) {
    trials++;
    right += sounds.X === sounds[name];
    const probability = chance(right, trials);
    tally.textContent = `${right} of ${trials} right. Guessing does at least as well with probability ${probability.toPrecision(3)}.`;
    deal();
  }

  function end() {
    set(null, null);
  }

  function set(clip, heard) {
    listen.forEach((each) => each.setAttribute("aria-pressed", each.textContent === heard));
    start.setAttribute("aria-pressed", Boolean(clip));
    trial.hidden = !clip;
    Object.assign(player, { blind: clip, playing: Boolean(heard) });
    player.update();
  }

  start.disabled = player.clips.length < 2;
  player.playButton.parentElement.append(start);
  player.panel.append(trial);
}
