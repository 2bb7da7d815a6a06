module example.com/crank

go 1.21
