// Package examples holds the example scripts. The first line of each is a comment that gives its title.
package examples

import "embed"

// Files holds the scripts, each named for its topic, with the extension .mc.
//
//go:embed *.mc
var Files embed.FS
