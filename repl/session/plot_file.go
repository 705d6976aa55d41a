package session

import (
	"cmp"
	"io"
	"os"
	"path/filepath"

	"montecalc/lang/syntax"
)

// writeAtomically replaces a file only once its new contents are whole.
func writeAtomically(path syntax.Word, write func(io.Writer) error) error {
	file, err := os.CreateTemp(filepath.Dir(path.Text), ".montecalc-*")
	if err == nil {
		defer os.Remove(file.Name())
		if err = cmp.Or(write(file), file.Chmod(0o644), file.Close()); err == nil {
			err = os.Rename(file.Name(), path.Text)
		}
	}
	if err != nil {
		return syntax.Errorf(path.Span, "cannot write the file: %v", err)
	}
	return nil
}
