echo '#define W 1'

printf '#define SCALE %.2f\n' 3
