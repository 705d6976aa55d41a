package session

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"montecalc/lang/syntax"
)

// The limits on one load, with all those that it leads to.
const (
	maxLoadDepth = 50
	maxLoads     = 1000
)

// loading is the state of the loads that are under way.
type loading struct {
	open  []fs.FileInfo // outermost first
	count int
}

// load runs a file. A quit in it ends that file alone.
func (s *Session) load(ctx context.Context, st *syntax.Statement, listen Listener) error {
	path, err := s.path(st)
	if err != nil {
		return err
	}
	if len(s.loading.open) == 0 {
		s.loading.count = 0
		if err := new(loading).rehearse(ctx, st, path, map[string][]*syntax.Statement{}); err != nil {
			return err
		}
	}
	return s.allOrNothing(ctx, func() error {
		file, leave, err := s.loading.enter(st, path)
		if err != nil {
			return err
		}
		defer leave()
		err = s.Script(ctx, file, path, listen)
		if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Op == "read" {
			return fileError(st, "load", path, err)
		}
		if errors.Is(err, ErrQuit) {
			return nil
		}
		return err
	})
}

// enter opens a file that is to be loaded, unless that would never end.
func (l *loading) enter(st *syntax.Statement, path string) (file *os.File, leave func(), err error) {
	at := st.Words[0].Span
	info, err := os.Stat(path)
	switch l.count++; {
	case err != nil:
		return nil, nil, fileError(st, "load", path, err)
	case !info.Mode().IsRegular():
		return nil, nil, fileError(st, "load", path, errNotPlain)
	case slices.ContainsFunc(l.open, func(open fs.FileInfo) bool { return os.SameFile(open, info) }):
		return nil, nil, syntax.Errorf(at, "%s is already being loaded, so this would never end", path).WithHint("a file cannot load itself, directly or through others")
	case len(l.open) == maxLoadDepth:
		return nil, nil, syntax.Errorf(at, "files can load one another at most %d deep", maxLoadDepth)
	case l.count > maxLoads:
		return nil, nil, syntax.Errorf(at, "one load can lead to at most %d loads in all", maxLoads)
	}
	if file, err = os.Open(path); err != nil {
		return nil, nil, fileError(st, "load", path, err)
	}
	l.open = append(l.open, info)
	return file, func() { l.open = l.open[:len(l.open)-1]; file.Close() }, nil
}

// rehearse follows the loads alone, so that too many are refused before any
// query has run. It passes over a missing file, which a save may yet make.
func (l *loading) rehearse(ctx context.Context, st *syntax.Statement, path string, loadsOf map[string][]*syntax.Statement) error {
	if _, err := os.Stat(path); err != nil {
		return nil
	}
	file, leave, err := l.enter(st, path)
	if err != nil {
		return err
	}
	defer leave()
	if _, read := loadsOf[path]; !read {
		loadsOf[path] = loadsIn(ctx, syntax.NewReader(file, path))
	}
	for _, inner := range loadsOf[path] {
		if err := l.rehearse(ctx, inner, pathOf(inner), loadsOf); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// loadsIn returns a script's load statements, as far as it would run.
func loadsIn(ctx context.Context, lines *syntax.Reader) (loads []*syntax.Statement) {
	for ctx.Err() == nil {
		src, err := lines.Next()
		if err != nil {
			break
		}
		statements, err := syntax.Parse(src)
		for _, st := range statements {
			if isCommand(st, "quit") {
				return loads
			}
			if isCommand(st, "load") {
				loads = append(loads, st)
			}
		}
		if err != nil {
			break
		}
	}
	return loads
}

// path returns the file that a load or a save names, if files are allowed.
func (s *Session) path(st *syntax.Statement) (string, error) {
	switch {
	case !s.files:
		return "", syntax.Errorf(st.Span, "%s is turned off here, since this session has no access to files", st.Name.Text)
	case st.Words[0].Text == "":
		return "", syntax.Errorf(st.Words[0].Span, "the file name is empty")
	}
	return pathOf(st), nil
}

// pathOf looks for a file beside the script that names it.
func pathOf(st *syntax.Statement) string {
	path := st.Words[0].Text
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return filepath.Join(home, path[1:])
	}
	if filepath.IsAbs(path) {
		return path
	}
	return beside(st.Span.Source.File, path)
}

// beside does not tidy the path, since link/.. is not the folder that holds the link.
func beside(file, relative string) string {
	folder, _ := filepath.Split(file)
	return folder + relative
}

var errNotPlain = errors.New("it is not an ordinary file")

func fileError(st *syntax.Statement, verb, path string, err error) error {
	for errors.Unwrap(err) != nil { // the wrapping names system calls and temporary files
		err = errors.Unwrap(err)
	}
	const longest = 200
	fault := syntax.Errorf(st.Words[0].Span, "cannot %s %.*s: %v", verb, longest, path, err)
	if _, refused := err.(refusal); refused {
		return fault.WithHint("choose another name, or delete the file first")
	}
	return fault
}
