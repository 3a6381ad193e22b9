module host

go 1.25
