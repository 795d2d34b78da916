package store

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"parley.example/parley/internal/settings"
)

// migrationLock names the advisory lock under which one replica migrates.
const migrationLock = 0x7061726c6579 // "parley"

func openPostgres(ctx context.Context, env settings.Env, dsn string) (*DB, error) {
	config, err := pgx.ParseConfig(dsn)
	if err != nil {
		// The parser's message may quote the password.
		return nil, errors.New("PARLEY_DATABASE_URL is not a PostgreSQL address such as postgres://user:password@host/database")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 5 * time.Second
	}
	// A pooler may give each transaction another connection, which has no named statement of this one's.
	if config.DefaultQueryExecMode == pgx.QueryExecModeCacheStatement {
		config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	pool := stdlib.OpenDB(*config)
	// A process opens one handle; at 16 each, five replicas fit PostgreSQL's default of 100.
	pool.SetMaxOpenConns(16)
	pool.SetMaxIdleConns(16)
	pool.SetConnMaxIdleTime(time.Minute)
	db := &DB{
		reader: pool, pool: pool, dialect: goose.DialectPostgres, env: env,
		now: "CAST(extract(epoch FROM clock_timestamp()) * 1000 AS BIGINT)", lockRows: " FOR NO KEY UPDATE",
	}
	if err := db.prepareDatabase(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("open the store at PARLEY_DATABASE_URL: %w", err), db.Close())
	}
	return db, nil
}

func (db *DB) prepareDatabase(ctx context.Context) error {
	if err := db.pool.PingContext(ctx); err != nil {
		return err
	}
	if done, err := db.upToDate(ctx); done || err != nil {
		return err
	}
	// Those who wait hold no connection, since a pooler may have none to spare for the one who migrates.
	return whileHeld(ctx, func() error {
		return db.change(ctx, func(tx session) error {
			locked, err := first(tx, column[bool], "SELECT pg_try_advisory_xact_lock($1)", int64(migrationLock))
			if !locked {
				return cmp.Or(err, errHeld)
			}
			return db.migrate(ctx)
		})
	})
}

// Unreachable reports whether err says that the database is down or restarting,
// so that the same call may work later.
func Unreachable(err error) bool {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		// The classes for connections, resources and an operator's intervention.
		return slices.Contains([]string{"08", "53", "57"}, e.Code[:min(2, len(e.Code))])
	}
	_, network := errors.AsType[net.Error](err)
	_, connect := errors.AsType[*pgconn.ConnectError](err)
	return network || connect || pgconn.SafeToRetry(err) || errors.Is(err, driver.ErrBadConn) || errors.Is(err, io.ErrUnexpectedEOF)
}
