module example.com/pulley

go 1.21
