package service

import (
	"cmp"
	"context"
	"strings"

	"parley.example/parley/client"
	"parley.example/parley/internal/draft"
	"parley.example/parley/internal/engine"
)

// Draft writes code for a goal, as a turn of a conversation.
func (s *Service) Draft(ctx context.Context, c Caller, in client.Goal) (*client.Drafted, error) {
	if strings.TrimSpace(in.Goal) == "" {
		return nil, BadRequest("goal needs some text")
	}
	reply, err := s.Invoke(ctx, c, client.Question{Input: in.Goal, ConversationID: in.ConversationID,
		Options: client.TurnOptions{Sources: in.Sources, Draft: cmp.Or(in.Language, draft.Python)}})
	if err != nil {
		return nil, err
	}
	if reply.Result.Draft == nil {
		return nil, Refuse(KindNoResult, "%s", reply.Result.Answer).WithCode(string(reply.Result.Outcome))
	}
	return &client.Drafted{Draft: *reply.Result.Draft, ConversationID: cmp.Or(in.ConversationID, reply.ThreadID)}, nil
}

// Examples lists a caller's saved examples.
func (s *Service) Examples(ctx context.Context, c Caller, _ client.None) (*client.Examples, error) {
	saved, err := s.engine.Examples(ctx, c.user())
	examples, shown := []client.Example{}, s.Shows(ctx, c)
	for _, example := range saved {
		if shown(example.Source) {
			examples = append(examples, client.Example(example))
		}
	}
	return &client.Examples{Examples: examples}, err
}

// SaveExample keeps an example for a caller.
func (s *Service) SaveExample(ctx context.Context, c Caller, in client.Example) (*client.Example, error) {
	saved, err := s.engine.SaveExample(ctx, c.user(), engine.Example(in))
	return new(client.Example(saved)), s.refuse(err, string(KindBadRequest))
}

// RemoveExample forgets one of a caller's examples.
func (s *Service) RemoveExample(ctx context.Context, c Caller, in client.ExampleRef) (*client.Deleted, error) {
	return &client.Deleted{Deleted: true}, explain(s.engine.RemoveExample(ctx, c.user(), in.ID), "example")
}
