package match

import "slices"

// An automaton finds many needles in one pass over a text, by Aho and Corasick's method.
// Its nodes form a trie. Node 0 is the root, and so also stands for "no child".
type automaton struct {
	nodes []trieNode
	root  [256]int32 // the root's children, which most bytes of a text consult
}

type trieNode struct {
	label          byte  // the byte that leads to it
	child, sibling int32 // its first child, and its parent's next one
	fallback       int32 // the node of its longest proper suffix
	needle         int32 // the longest needle that ends here, or -1
}

// newAutomaton takes distinct needles, none of them empty. shorter gives for
// each needle the longest other needle that is a suffix of it, or -1.
func newAutomaton(needles []string) (a *automaton, shorter []int32) {
	a = &automaton{nodes: []trieNode{{needle: -1}}}
	for id, needle := range needles {
		node := int32(0)
		for _, b := range []byte(needle) {
			child := a.child(node, b)
			if child == 0 {
				child = int32(len(a.nodes))
				a.nodes = append(a.nodes, trieNode{label: b, sibling: a.nodes[node].child, needle: -1})
				a.nodes[node].child = child
			}
			node = child
		}
		a.nodes[node].needle = int32(id)
	}

	shorter = slices.Repeat([]int32{-1}, len(needles))
	for queue := make([]int32, 1, len(a.nodes)); len(queue) > 0; queue = queue[1:] {
		parent := a.nodes[queue[0]]
		for child := parent.child; child != 0; child = a.nodes[child].sibling {
			n := &a.nodes[child]
			if queue[0] == 0 {
				a.root[n.label] = child
			} else {
				n.fallback = a.next(parent.fallback, n.label)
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

// child returns the child of node that has the label b, or 0.
func (a *automaton) child(node int32, b byte) int32 {
	child := a.nodes[node].child
	for child != 0 && a.nodes[child].label != b {
		child = a.nodes[child].sibling
	}
	return child
}

// next returns the node that a byte leads to.
func (a *automaton) next(node int32, b byte) int32 {
	for ; node != 0; node = a.nodes[node].fallback {
		if child := a.child(node, b); child != 0 {
			return child
		}
	}
	return a.root[b]
}
