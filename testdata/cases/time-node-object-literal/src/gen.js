const fs = require("fs");
const t0 = Date.now();

const info = [
  "1.0",
  /* builtAt */ Date.now(),
];

fs.writeFileSync("info.json", JSON.stringify(info));
console.log("took", Date.now() - t0);
