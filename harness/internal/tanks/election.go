package tanks

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/result"
)

// An election is what the peers measured of each other, and whom they chose, as report.json has it.
type election struct {
	Peers []string `json:"peers"`
	// Matrix[i][j] is what Peers[i] measured of Peers[j]; nil is no answer.
	Matrix [][]*probe `json:"matrix"`
	Scores []string   `json:"scores,omitempty"`
	Winner string     `json:"winner"`
}

type probe struct {
	RTTMillis   float64 `json:"rtt_ms"`
	LossPercent float64 `json:"loss_percent"`
}

func (m *match) reportElection() error {
	if len(m.election.Ranked) == 0 {
		return nil
	}
	var e election
	for i, id := range m.election.Matrix.IDs {
		name, loss := id.String(), map[game.ID]float64{}
		if p := m.peerWith(id); p != nil {
			name, loss = p.Name, p.lossAtElection
		}
		row := make([]*probe, len(m.election.Matrix.IDs))
		for j, millis := range m.election.Matrix.Millis[i] {
			if millis >= 0 {
				row[j] = &probe{float64(millis), math.Round(1000*loss[m.election.Matrix.IDs[j]]) / 10}
			}
		}
		score := "cannot reach everyone"
		if place := slices.Index(m.election.Ranked, i); place >= 0 {
			score = fmt.Sprint("place ", place+1)
		}
		e.Peers, e.Matrix, e.Scores = append(e.Peers, name), append(e.Matrix, row), append(e.Scores, score)
	}
	e.Winner = e.Peers[m.election.Ranked[0]]
	data, err := json.Marshal(e)
	m.lab.Recorder.SetGameData(data)
	m.lab.Recorder.AddTable(e.table())
	return err
}

// AddElectionTable draws the election of a result from before reports had tables.
func AddElectionTable(t *result.Test) {
	var e election
	if t.Tables == nil && json.Unmarshal(t.GameData, &e) == nil {
		t.Tables = []result.Table{e.table()}
	}
}

func (e election) table() result.Table {
	t := result.Table{Title: "Election", Caption: e.Winner + " was elected host.", Head: slices.Concat([]string{"from ↓ to →"}, e.Peers, []string{"result"})}
	for i, row := range e.Matrix[:min(len(e.Matrix), len(e.Peers))] {
		cells := []result.Cell{{Text: e.Peers[i]}}
		if e.Peers[i] == e.Winner {
			cells[0].Badge = "host"
		}
		for j, p := range row {
			cell := result.Cell{Text: "no answer", Bad: true}
			switch {
			case i == j:
				cell = result.Cell{Text: "·", Heat: new(0.0)}
			case p != nil:
				cell = result.Cell{Text: fmt.Sprint(p.RTTMillis, " ms"), Heat: &p.RTTMillis}
				if p.LossPercent > 0 {
					cell.Note = fmt.Sprint(p.LossPercent, "% lost")
				}
			}
			cells = append(cells, cell)
		}
		if i < len(e.Scores) {
			cells = append(cells, result.Cell{Text: e.Scores[i]})
		}
		t.Rows = append(t.Rows, cells)
	}
	return t
}
