// One listener's way through the test. The browser keeps every answer, and nothing is sent anywhere.
(() => {
  "use strict";
  const site = window.copysynth;
  const { make, button, test } = site;
  const kind = site.kinds[test.kind];
  const stored = `copysynth test ${test.id}`;
  const random = (below) => crypto.getRandomValues(new Uint32Array(1))[0] % below;
  const shuffled = (items) => items.map((item) => [random(2 ** 32), item]).sort((a, b) => a[0] - b[0]).map(([, item]) => item);
  const say = (text) => make("p", {}, text);
  const next = (label, onclick) => Object.assign(button(label, onclick), { className: "next" });
  let state = site.recall(stored);

  function page(title, ...elements) {
    const heading = make("h1", { tabIndex: -1 }, title);
    document.querySelector("main").replaceChildren(heading, ...elements);
    heading.focus();
  }

  function welcome() {
    const asked = Number(new URLSearchParams(location.search).get("part"));
    const part = test.parts[asked - 1] ?? test.parts[random(test.parts.length)];
    const deal = (trials) => shuffled(trials).map((trial) => ({ ...trial, stimuli: shuffled(trial.stimuli), unknown: trial.unknown && shuffled(trial.unknown).slice(1) }));
    const start = () => {
      const listener = Array.from({ length: 10 }, () => random(16).toString(16)).join("");
      state = { listener, trials: [...deal(test.training), ...deal(part)], at: 0, answers: {} };
      show();
    };
    page(
      "Listening test",
      say(`${kind.task} There are ${part.length} trials, after some practice.`),
      say("Use headphones in a quiet room. Set a comfortable volume during the practice, and then leave it."),
      say("You can close this page and come back in the same browser. At the end you save one small file and send it back. It holds your answers and a random number, and nothing about you."),
      next("Start", start),
    );
  }

  async function trial() {
    const own = state.trials[state.at];
    const practice = test.training.length;
    const title = state.at < practice ? "Practice" : `Trial ${state.at - practice + 1} of ${state.trials.length - practice}`;
    const names = [own.reference ?? [], own.stimuli, own.unknown ?? []].flat();
    const clips = Object.fromEntries(names.map((name) => [name, new site.Clip(new URL(`audio/${name}.wav`, location).href, test.rate, 0, own.seconds)]));
    page(title, say("Loading the sounds…"));
    try {
      await Promise.all(names.map((name) => clips[name].load())); // all first, so that no wait gives one away
    } catch (error) {
      return page(title, say(`A sound could not be loaded: ${error.message}. Your answers are kept.`), next("Try again", show));
    }
    const status = make("p", { role: "status" });
    const onward = next("Next", () => (deck.stop(), state.at++, show()));
    const update = () => (onward.disabled = Boolean((status.textContent = shown.update())));
    const deck = new site.Deck(own.seconds, update);
    const answer = (name, value) => ((state.answers[name] = value), site.remember(stored, state), update());
    const shown = kind.show(own, { deck, clips, answers: state.answers, answer });
    page(title, ...(state.at < practice ? [say(`${kind.task} This one does not count.`)] : []), ...shown.elements, status, onward);
    update();
  }

  function thanks() {
    const counted = state.trials.slice(test.training.length).flatMap((each) => each.unknown ?? each.stimuli);
    const answers = Object.fromEntries(counted.map((name) => [name, state.answers[name]]));
    const text = JSON.stringify({ test: test.id, listener: state.listener, answers });
    const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
    const save = () => make("a", { href, download: `ratings-${state.listener}.json` }).click();
    const again = () => confirm("Have you saved the file? This clears its answers from the browser.") && ((state = null), show());
    page("Thank you", say("Save your answers, and send the file to whoever asked you to listen."), next("Save the file", save), say(button("Start again for another listener", again)));
  }

  function show() {
    site.remember(stored, state);
    (!state ? welcome : state.at < state.trials.length ? trial : thanks)();
  }
  show();
})();
