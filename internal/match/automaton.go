package match

import (
	"bytes"
	"slices"
	"strings"
)

// An automaton finds many needles in one pass over a text, by Aho and Corasick's method.
// Its nodes form a trie, in which the children of a node are neighbours. Node 0 is the root.
type automaton struct {
	nodes  []trieNode
	labels []byte     // by node, the byte that leads to it
	root   [256]int32 // the root's children, which most bytes of a text consult
}

type trieNode struct {
	first, count int32 // of its children
	fallback     int32 // the node of its longest proper suffix
	needle       int32 // the longest needle that ends here, or -1
}

// newAutomaton takes distinct needles, none of them empty. shorter gives for
// each needle the longest other needle that is a suffix of it, or -1.
func newAutomaton(needles []string) (a *automaton, shorter []int32) {
	order := make([]int32, len(needles))
	for id := range order {
		order[id] = int32(id)
	}
	slices.SortFunc(order, func(x, y int32) int { return strings.Compare(needles[x], needles[y]) })
	size, previous := 1, ""
	for _, id := range order {
		size, previous = size+len(needles[id])-commonPrefix(needles[id], previous), needles[id]
	}
	a = &automaton{nodes: make([]trieNode, 1, size), labels: make([]byte, 1, size)}
	a.nodes[0].needle = -1
	a.grow(0, 0, needles, order)

	shorter = slices.Repeat([]int32{-1}, len(needles))
	queue := make([]int32, 1, len(a.nodes))
	for ; len(queue) > 0; queue = queue[1:] {
		parent := a.nodes[queue[0]]
		for child := parent.first; child < parent.first+parent.count; child++ {
			n := &a.nodes[child]
			if queue[0] == 0 {
				a.root[a.labels[child]] = child
			} else {
				n.fallback = a.next(parent.fallback, a.labels[child])
			}
			if inherited := a.nodes[n.fallback].needle; n.needle < 0 {
				n.needle = inherited
			} else {
				shorter[n.needle] = inherited
			}
			queue = append(queue, child)
		}
	}
	return a, shorter
}

// grow adds what lies below a node: the rest of the sorted needles that share its first depth bytes.
func (a *automaton) grow(node int32, depth int, needles []string, ids []int32) {
	if len(ids) > 0 && len(needles[ids[0]]) == depth {
		a.nodes[node].needle, ids = ids[0], ids[1:]
	}
	first := int32(len(a.nodes))
	for k, id := range ids {
		if label := needles[id][depth]; k == 0 || label != a.labels[len(a.labels)-1] {
			a.nodes, a.labels = append(a.nodes, trieNode{needle: -1}), append(a.labels, label)
		}
	}
	a.nodes[node].first, a.nodes[node].count = first, int32(len(a.nodes))-first
	for child := first; len(ids) > 0; child++ {
		n := 1
		for n < len(ids) && needles[ids[n]][depth] == a.labels[child] {
			n++
		}
		a.grow(child, depth+1, needles, ids[:n])
		ids = ids[n:]
	}
}

// next returns the node that a byte leads to.
func (a *automaton) next(node int32, b byte) int32 {
	for ; node != 0; node = a.nodes[node].fallback {
		n := &a.nodes[node]
		if n.count == 1 {
			if a.labels[n.first] == b {
				return n.first
			}
		} else if k := bytes.IndexByte(a.labels[n.first:n.first+n.count], b); k >= 0 {
			return n.first + int32(k)
		}
	}
	return a.root[b]
}
