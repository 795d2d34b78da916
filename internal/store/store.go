// Package store keeps Parley's state in SQLite or PostgreSQL. Every method is
// safe for concurrent use, also by several processes, and what a method has
// reported as stored is on disk.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/pressly/goose/v3"

	"parley.example/parley/internal/settings"
)

// The errors that callers branch on.
var (
	ErrNotFound = errors.New("not found")
	ErrExists   = errors.New("already exists")
	// ErrBusy means that the conversation or the thread has a run in progress.
	ErrBusy = errors.New("a run is in progress")
	// ErrLost means that a run has moved on since the caller read it.
	ErrLost = errors.New("the run has changed hands")
	// ErrFull means that an owner's notes or preferences are at their limit.
	ErrFull = errors.New("at the size limit")
)

const (
	fileName     = "parley.db"
	versionTable = "parley_migrations"
)

//go:embed migrations/*.sql
var migrations embed.FS

// DB is an open store.
type DB struct {
	pool   *sql.DB
	reader interface {
		runner
		io.Closer
	}
	// batcher is nil for PostgreSQL, which has many writers at a time.
	batcher *batcher
	dialect goose.Dialect
	// now is SQL for the time in milliseconds. Leases use the database's clock,
	// so that replicas need not agree on the time.
	now string
	// lockRows ends a SELECT whose rows nobody else may change until the transaction ends. With one writer, SQLite needs nothing.
	lockRows string
	env      settings.Env

	// key last opened the store, and formerKey did before a rotation.
	key, formerKey atomic.Pointer[key]
}

// Exists reports whether there is a store to open. It creates nothing.
func Exists(env settings.Env) bool {
	if env.Values().Store.URL.Given {
		return true
	}
	dir, err := env.StateDir()
	if err != nil {
		return false
	}
	_, err = os.Stat(filepath.Join(dir, fileName))
	return !errors.Is(err, fs.ErrNotExist)
}

// Open opens the PostgreSQL database at PARLEY_DATABASE_URL, or else a SQLite
// file in the state folder, and brings its schema up to date.
func Open(ctx context.Context, env settings.Env) (*DB, error) {
	if dsn := env.Values().Store.URL.Value; dsn != "" {
		return openPostgres(ctx, env, dsn)
	}
	return openSQLite(ctx, env)
}

// Close releases the store's connections.
func (db *DB) Close() error {
	if db.batcher != nil {
		return errors.Join(db.batcher.Close(), db.reader.Close())
	}
	return db.reader.Close()
}

// Shared reports whether replicas on other machines may use this store.
func (db *DB) Shared() bool { return db.dialect == goose.DialectPostgres }

// upToDate reports whether the schema is this release's, and refuses a later one.
func (db *DB) upToDate(ctx context.Context) (bool, error) {
	files, err := migrations.ReadDir("migrations")
	if err != nil {
		return false, err
	}
	var version int
	// A new store has no such table. Any other fault shows again in migrate.
	found := db.pool.QueryRowContext(ctx, "SELECT max(version_id) FROM "+versionTable).Scan(&version) == nil
	if version > len(files) {
		return false, fmt.Errorf("a newer release of Parley wrote it (schema %d; this one knows %d): upgrade Parley", version, len(files))
	}
	return found && version == len(files), nil
}

// migrate applies the missing migrations. The caller keeps other processes out.
func (db *DB) migrate(ctx context.Context) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(db.dialect, db.pool, files, goose.WithTableName(versionTable), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	_, err = provider.Up(ctx)
	return err
}
