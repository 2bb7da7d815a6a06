BEGIN {
    base = ENVIRON["HOME"]
    count = 0
}
{ sub(/~/, base); print }
