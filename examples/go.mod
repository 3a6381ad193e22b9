module treadlab.example

go 1.26.0
