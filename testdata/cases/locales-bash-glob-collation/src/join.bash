rm -f out/*.txt

for part in parts/*; do
    cat "$part"
done > out/all.txt
