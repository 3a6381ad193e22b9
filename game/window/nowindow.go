//go:build nowindow

package window

import "context"

func run(context.Context, string, App) error { return ErrNoWindow }
