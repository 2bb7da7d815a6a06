local meta = {}
meta.name = "awl"
meta.packed = os.date("!%d.%m.%Y")
meta.licence = "MIT"

for _, key in ipairs({"name", "packed", "licence"}) do
  print(key .. " = " .. string.format("%q", meta[key]))
end
