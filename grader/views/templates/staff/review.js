const $ = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// What a form would make of its decision. A preview need not wait for the comment.
function editOf(form, isRemoval, isPreview) {
  const {kind} = form.dataset, old = JSON.parse(form.dataset.old), data = new FormData(form);
  if (isRemoval || form.dataset.new) return {kind, old, new: JSON.parse(form.dataset.new ?? "null")};
  const {how, points, choice, name, ...fields} = {...JSON.parse(form.dataset.fixed), ...Object.fromEntries(data)};
  if (kind === "row") return {kind, old, new: {[name]: data.getAll("row")}};
  if (kind === "choice") return choice && {kind: JSON.parse(choice)[0], old, new: JSON.parse(choice)[1]};
  if (how && !points) return null;
  const text = $("textarea", form), made = {};
  for (const key of ["id", "student", "exercise"]) if (fields[key]) made[key] = fields[key];
  if (how) made[how] = Number(points);
  if (text.value.trim() || (isPreview && text.required)) made[text.name] = text.value.trim() || "…";
  return {kind, old, new: made};
}

async function send(form, edit, save) {
  const turn = form.turn = (form.turn ?? 0) + 1, box = $(".effect", form);
  const answer = await fetch($("nav").dataset.edit, {
    method: "POST", headers: {"Content-Type": "application/json"}, referrerPolicy: "same-origin",
    body: JSON.stringify({...edit, save, seen: form.seen, undo: "undo" in form.dataset, ...$("nav").dataset}),
  }).then(response => response.json()).catch(() => ({error: "`grader review` does not answer. What you typed is still here."}));
  if (turn !== form.turn && !answer.saved) return false;
  form.seen = answer.seen;
  box.innerHTML = answer.html ?? "";  // the server has escaped it
  const note = answer.error ?? (save && !answer.saved ? "Nothing is saved yet. Press again to go ahead." : "");
  if (note) box.append(Object.assign(document.createElement("p"), {textContent: note.replaceAll("`", ""), className: answer.error ? "refused" : "banner warning"}));
  return answer.saved;
}

function preview(form) {
  clearTimeout(form.timer);
  form.timer = setTimeout(() => {
    const edit = editOf(form, false, true);
    if (edit) send(form, edit, false); else $(".effect", form).replaceChildren();
  }, 200);
}

// What is typed and not saved outlives a reload, and the saving of another form.
// Only the total can have several decisions, which their old fields tell apart.
const draftKey = ({dataset, exercise}) => JSON.stringify([dataset.kind, dataset.fixed, !exercise, dataset.fixed?.includes('"exercise": ""') && dataset.old]);
const typed = form => all("textarea, select, [type=number]", form);
function showPoints(form) {
  const how = $("[name=how]", form);
  if (how) $(".points", form).hidden = $("[name=points]", form).disabled = !how.value;
}

for (const form of all("form[data-kind]")) {
  const draft = JSON.parse(sessionStorage.getItem(draftKey(form)));
  if (draft) typed(form).forEach((field, index) => field.value = draft[index] ?? field.value);
  showPoints(form);
  if (draft || (form.dataset.kind !== "group" && form.checkVisibility() && $("input:checked", form))) preview(form);
  form.addEventListener("input", ({target}) => {
    if (target.type === "search") {
      const words = target.value.toLowerCase().split(/\s+/);
      for (const row of all(".rows label", form)) row.hidden = !words.every(word => row.textContent.toLowerCase().includes(word));
      return;
    }
    showPoints(form);
    if (typed(form).length) sessionStorage.setItem(draftKey(form), JSON.stringify(typed(form).map(field => field.value)));
    if (target.tagName !== "TEXTAREA" || !form.seen) preview(form);
  });
  form.addEventListener("submit", async event => {
    event.preventDefault();
    if (form.ariaBusy) return;
    clearTimeout(form.timer);
    const isRemoval = event.submitter?.name === "remove";
    form.ariaBusy = "true";
    if (!await send(form, editOf(form, isRemoval, false), true)) return form.ariaBusy = null;
    sessionStorage.removeItem(draftKey(form));
    const isUnsettled = form.dataset.kind === "choice" && $("[data-doubt]", form);
    if ("advance" in form.dataset && !isRemoval && !isUnsettled && $("[rel=next]")) $("[rel=next]").click(); else location.reload();
  });
}

for (const button of all(".used button")) button.addEventListener("click", () => {
  const {form, dataset} = button;
  [form.points.value, form.reason.value] = [dataset.points, dataset.reason];
  form.dispatchEvent(new Event("input"));
  form.points.focus({preventScroll: true});
});
$("#sides")?.addEventListener("change", event => event.currentTarget.submit());

addEventListener("keydown", event => {
  const {target, key} = event, isTyping = target.matches("textarea, select, [type=search]");
  if (event.ctrlKey || event.metaKey || event.isComposing) return;
  const pressed = event.altKey ? all(".used button")[event.code.replace("Digit", "") - 1]
    : !isTyping && $({n: "[rel=next]", p: "[rel=prev]"}[key] ?? "none");
  if (pressed) pressed.click();
  // A comment's box takes `n` as a letter, so it gets the focus from `c`, and not at once.
  else if (key === "c" && !isTyping) all("textarea").find(each => each.checkVisibility())?.focus();
  else if (key === "Escape") target.blur();
  else if (key === "Enter" && target.matches("textarea, .edit select")) target.form.requestSubmit();
  else if (key !== "Enter" || target.type !== "search") return;
  event.preventDefault();
});
const first = $("#stage") && $("[data-advance] input:enabled:not([type=search])");
first?.focus({preventScroll: true});
first?.select();
// Back must not show a form as it was before it was saved.
addEventListener("pageshow", event => event.persisted && location.reload());
