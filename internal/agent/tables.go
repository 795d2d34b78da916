package agent

import "encoding/json"

// tables returns the rows of the attachments that are tables.
func (r *run) tables() map[string]json.RawMessage {
	tables := map[string]json.RawMessage{}
	for name, value := range r.req.Files {
		if table := r.attached.Of(name, value); table != nil && table.Err == nil {
			tables[name] = table.Rows
		}
	}
	return tables
}
