// Finds packages among those in names.js. A name only ever becomes text.
const search = document.getElementById("search");
const most = 20;

function item([name, page, verdict]) {
  const row = Object.assign(document.createElement("li"), { className: verdict });
  row.append(page ? Object.assign(document.createElement("a"), { href: page, textContent: name }) : name);
  return row;
}

function show() {
  const wanted = search.value.trim().toLowerCase();
  const found = wanted ? packages.filter(([name]) => name.toLowerCase().includes(wanted)) : [];
  // The shortest name is the nearest match.
  const rows = found.sort(([a], [b]) => a.length - b.length).slice(0, most).map(item);
  if (wanted && (found.length === 0 || found.length > most)) {
    const text = found.length ? `and ${found.length - most} more` : "No package has that in its name.";
    rows.push(Object.assign(document.createElement("li"), { className: "dim", textContent: text }));
  }
  document.getElementById("found").replaceChildren(...rows);
}

search.hidden = false;
search.addEventListener("input", show);
