package result

// Saved names the saved question that a Result came from.
type Saved struct {
	// Ref is what the runner calls it: Name if it is their own, and else OWNER/NAME.
	Ref  string `json:"ref"`
	Name string `json:"name"`
	// Owner is who saved it; "" is the operator.
	Owner   string `json:"owner"`
	Version string `json:"version"`
	// Args are the values of all its parameters, defaults included.
	Args map[string]any `json:"args"`
	// Replan reports that it no longer fits its API or the data, and should be planned again.
	Replan bool `json:"replan,omitempty"`
	// Doubted reports that a field which it reads is not as it was when it was saved. The assumptions say how that was taken.
	Doubted bool `json:"doubted,omitempty"`
}
