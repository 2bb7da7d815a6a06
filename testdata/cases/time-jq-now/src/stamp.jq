del(.private)
| .version = "2.1"

| .published = (now | todate)
