// One trial of each kind. Each gives its elements, what is still to do, and how to bring it up to date.
(() => {
  "use strict";
  const site = window.copysynth;
  const { make, button, press } = site;
  const GRADES = ["Bad", "Poor", "Fair", "Good", "Excellent"];
  const SHORTEST_LOOP = 0.5; // seconds, as ITU-R BS.1534-3 asks
  const row = (...children) => make("div", { className: "row" }, ...children);

  function mushra(trial, { deck, clips, answers, answer }) {
    const names = [trial.reference, ...trial.stimuli];
    const ends = [0, trial.seconds].map((value) => make("input", { type: "range", max: trial.seconds, step: "any", value }));
    let heard;
    const hear = (name) => {
      const [from, to] = ends.map((end) => Math.round(end.value * 1000) / 1000);
      heard = name;
      deck.play(clips[name].faded(from, to), { from, to, loop: true, apart: true });
    };
    ends.forEach((end, index) => (end.onchange = () => {
      const other = Number(ends[1 - index].value);
      end.value = index ? Math.max(end.value, other + SHORTEST_LOOP) : Math.min(end.value, other - SHORTEST_LOOP);
      if (deck.playing) hear(heard);
    }));
    const plays = names.map((name, index) => button(index ? `${index}` : "Reference", () => hear(name)));
    const sliders = trial.stimuli.map((name, index) => {
      const rate = (event) => answer(name, Number(event.target.value));
      return make("input", { type: "range", value: answers[name] ?? 50, ariaLabel: `Rating of ${index + 1}`, oninput: rate, onclick: rate });
    });
    const outputs = sliders.map(() => make("output"));
    return {
      elements: [
        row(plays[0], button("Stop", () => deck.stop(0))),
        row(make("label", {}, "Loop from", ends[0]), make("label", {}, "to", ends[1])),
        make("div", { className: "scale" }, ...GRADES.map((grade) => make("small", {}, grade))),
        ...sliders.map((slider, index) => row(plays[index + 1], slider, outputs[index])),
      ],
      update() {
        plays.forEach((each, index) => press(each, deck.playing && names[index] === heard));
        sliders.forEach((each, index) => (each.disabled = trial.stimuli[index] !== heard));
        outputs.forEach((each, index) => (each.value = answers[trial.stimuli[index]] ?? "–"));
        const left = trial.stimuli.flatMap((name, index) => (name in answers ? [] : [index + 1]));
        if (left.length) return `Still to play and rate: ${left.join(", ")}.`;
        return trial.stimuli.some((name) => answers[name] === 100) ? "" : "One of them is the reference, so give at least one 100.";
      },
    };
  }

  function mos({ stimuli: [name] }, { deck, clips, answers, answer }) {
    let finished = name in answers;
    const play = button("Play", () => deck.playing || deck.play(clips[name], { time: 0 }));
    const grades = [5, 4, 3, 2, 1].map((grade) => button(`${grade} ${GRADES[grade - 1]}`, () => answer(name, grade)));
    return {
      elements: [row(play), make("div", { className: "choices" }, ...grades)],
      update() {
        finished ||= Boolean(deck.clip) && !deck.playing;
        press(play, deck.playing);
        grades.forEach((each, index) => (press(each, answers[name] === 5 - index), (each.disabled = !finished)));
        return name in answers ? "" : finished ? "How good is the quality of the speech?" : "Listen to the end first.";
      },
    };
  }

  function abx(trial, { deck, clips, answers, answer }) {
    const [unknown] = trial.unknown;
    const names = [...trial.stimuli, unknown];
    const heard = new Set(unknown in answers ? names : []);
    // Always from the start, or staying on one sound would be unlike switching to the other.
    const plays = names.map((name, index) => button("ABX"[index], () => (heard.add(name), deck.play(clips[name], { time: 0, apart: true }))));
    const choices = trial.stimuli.map((name, index) => button(`X is ${"AB"[index]}`, () => answer(unknown, name)));
    return {
      elements: [row(...plays), row(...choices)],
      update() {
        plays.forEach((each, index) => press(each, deck.playing && deck.clip === clips[names[index]]));
        choices.forEach((each, index) => (press(each, answers[unknown] === names[index]), (each.disabled = heard.size < 3)));
        return unknown in answers ? "" : heard.size < 3 ? "Play all three first." : "Which is X? If you cannot tell, guess.";
      },
    };
  }

  site.kinds = {
    mushra: { show: mushra, task: "Rate each numbered sound by how close its quality is to the reference's, from 0 to 100. One of them is the reference itself. Switch between them as often as you like; a slider moves once you play its sound." },
    mos: { show: mos, task: "Listen to each sound to its end, then rate the quality of the speech from 5, excellent, to 1, bad." },
    abx: { show: abx, task: "X is the same as either A or B. Play all three as often as you like, then say which." },
  };
})();
