// Naturalness comes first, before the listener has been shown the target's voice.
const byId = id => document.getElementById(id);
const shuffled = items =>
  items.map(item => [Math.random(), item]).sort((a, b) => a[0] - b[0]).map(pair => pair[1]);
const trials = [...document.forms].flatMap(form => shuffled(test.samples).map(sample => ({ form, sample })));
const listener = "listener-" + crypto.getRandomValues(new Uint32Array(1))[0].toString(36);
const answers = [];
const unheard = new Set();
let saved = 0;

function showNext() {
  const trial = trials[answers.length];
  const shown = trial ? trial.form : byId("finished");
  for (const player of document.querySelectorAll("audio")) player.pause();
  for (const card of document.querySelectorAll(".card")) card.hidden = card !== shown;
  Object.assign(document.querySelector("progress"), { max: trials.length, value: answers.length });
  byId("save").hidden = !answers.length;
  if (!trial) return;
  shown.reset();
  shown.querySelector("fieldset").disabled = true;
  for (const player of shown.querySelectorAll("audio")) {
    player.src = test.sounds[trial.sample[player.dataset.plays]];
    unheard.add(player);
  }
}

for (const form of document.forms) {
  const players = form.querySelectorAll("audio");
  for (const player of players) {
    player.onplay = () => players.forEach(other => other !== player && other.pause());
    player.onended = () => {
      unheard.delete(player);
      form.querySelector("fieldset").disabled = unheard.size > 0;
    };
  }
  form.onsubmit = event => {
    event.preventDefault();
    const label = Uint8Array.from(atob(trials[answers.length].sample.label), char => char.charCodeAt(0));
    answers.push([listener, new TextDecoder().decode(label), form.id, form.answer.value].join("\t") + "\n");
    showNext();
  };
}

byId("start").onclick = showNext;
byId("save").onclick = () => {
  const file = new Blob([test.header, ...answers], { type: "text/tab-separated-values" });
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: `${listener}.tsv` }).click();
  saved = answers.length;
};
addEventListener("beforeunload", event => answers.length > saved && event.preventDefault());
