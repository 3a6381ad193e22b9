module game

go 1.25
