package session

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// A refusal says why a file that is already there must stay.
type refusal string

func (r refusal) Error() string { return string(r) }

// replaceFile writes a file whole or not at all. An old one that is not empty
// is first shown to refuse. It keeps its mode, and a symbolic link stays one.
func replaceFile(path string, refuse func(old *bufio.Reader) error, write func(io.Writer) error) error {
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case !old.Mode().IsRegular():
		return errNotPlain
	default: // renaming would get round a file's being read-only
		file, err := os.OpenFile(path, os.O_RDWR, 0)
		if err != nil {
			return err
		}
		if old.Size() > 0 {
			err = refuse(bufio.NewReader(file))
		}
		if file.Close(); err != nil {
			return err
		}
	}

	path = linkTarget(path)
	temporary, mode := beside(path, ".montecalc-"+rand.Text()), fs.FileMode(0o666)
	if old != nil {
		mode = old.Mode().Perm()
	}
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer os.Remove(temporary)
	if old != nil {
		err = file.Chmod(mode) // which the umask may have cut
	}
	if err := cmp.Or(err, write(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(temporary, path)
}

// linkTarget follows symbolic links, even to a file that is not there yet.
func linkTarget(path string) string {
	const mostLinks = 255
	for range mostLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = beside(path, target)
		}
		path = target
	}
	return path
}
