// Package nsysdb reads the SQLite export of Nsight Systems.
//
// It reads only the tables of events and of GPUs. Others hold the environment of the profiled process.
package nsysdb

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/profile"
)

// Magic starts every SQLite database.
const Magic = "SQLite format 3\x00"

// A reader fills a run. After its first error it does nothing.
type reader struct {
	ctx      context.Context
	db       *sql.DB
	err      error
	recorder *profile.Recorder
	// columns holds the columns of each table. A table with no events is absent, and versions differ in columns.
	columns map[string][]string
	names   map[int64]string
}

// Read reads an export.
func Read(ctx context.Context, db *sql.DB) (*profile.Run, error) {
	r := &reader{
		ctx: ctx, db: db, recorder: profile.NewRecorder(), columns: map[string][]string{}, names: map[int64]string{},
	}
	r.readSchema()
	if r.err == nil && r.columns["StringIds"] == nil {
		return nil, fmt.Errorf("%w: it is a SQLite database, but no export of Nsight Systems", profile.ErrForeign)
	}
	run := &profile.Run{Tool: profile.Systems}
	r.readNames()
	r.readGPU(&run.GPU)
	r.readKernels()
	r.readCopies()
	r.readActivities("CUPTI_ACTIVITY_KIND_MEMSET", "[CUDA memset]")
	r.readActivities("CUPTI_ACTIVITY_KIND_GRAPH_TRACE", "[CUDA graph]")
	r.readCalls()
	r.readAnnotations()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case r.err != nil:
		return nil, fmt.Errorf("is damaged: %w", r.err)
	}
	return run, r.recorder.Finish(run)
}

// query calls each after it has scanned a row into targets.
func (r *reader) query(statement string, targets []any, each func()) {
	if r.err != nil {
		return
	}
	rows, err := r.db.QueryContext(r.ctx, statement)
	if err != nil {
		r.err = err
		return
	}
	for err == nil && rows.Next() {
		err = rows.Scan(targets...)
		if err == nil {
			each()
		}
	}
	r.err = cmp.Or(err, rows.Err(), rows.Close())
}

// readSchema lists plain tables only. A view or a virtual table could run for ever.
func (r *reader) readSchema() {
	var table, column string
	r.query(`SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c
		WHERE t.type = 'table' AND t.rootpage > 0`, []any{&table, &column}, func() {
		r.columns[table] = append(r.columns[table], column)
	})
}

// A column is one to read, and where its values go. One that is missing or null gives 0, or "" for text.
type column struct {
	name   string
	target any
}

// scan calls each for every row of a table, if there is such a table.
func (r *reader) scan(table string, columns []column, each func()) {
	if r.columns[table] == nil {
		return
	}
	var selected []string
	var targets []any
	for _, c := range columns {
		value := "0"
		if _, isText := c.target.(*string); isText {
			value = "''"
		}
		if slices.Contains(r.columns[table], c.name) {
			value = fmt.Sprintf(`ifnull("%s", %s)`, c.name, value)
		}
		selected, targets = append(selected, value), append(targets, c.target)
	}
	r.query("SELECT "+strings.Join(selected, ", ")+" FROM "+table, targets, each)
}

func (r *reader) readNames() {
	var id int64
	var value string
	r.scan("StringIds", []column{{"id", &id}, {"value", &value}}, func() { r.names[id] = value })
}

func (r *reader) name(text string) profile.Name { return r.recorder.Name([]byte(text)) }

// readGPU keeps the first GPU.
func (r *reader) readGPU(gpu *profile.GPU) {
	var row profile.GPU
	r.scan("TARGET_INFO_GPU", []column{{"name", &row.Name}, {"computeMajor", &row.Major}}, func() {
		*gpu = cmp.Or(*gpu, row)
	})
}
