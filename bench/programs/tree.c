// A search tree on the heap. The error needs the removal of a node with two children, four levels
// down in a tree of at least twelve keys.
#include <stdlib.h>

extern _Bool __VERIFIER_nondet_bool(void);
extern short __VERIFIER_nondet_short(void);
extern void reach_error(void);

struct node {
  int key;
  struct node *left, *right;
};

static int size;

static struct node *insert(struct node *node, int key) {
  if (!node) {
    node = calloc(1, sizeof *node);
    if (!node) exit(1);
    node->key = key;
    size++;
  } else if (key < node->key) {
    node->left = insert(node->left, key);
  } else if (key > node->key) {
    node->right = insert(node->right, key);
  }
  return node;
}

static struct node *erase(struct node *node, int key, int depth) {
  if (!node) return NULL;
  if (key < node->key) {
    node->left = erase(node->left, key, depth + 1);
  } else if (key > node->key) {
    node->right = erase(node->right, key, depth + 1);
  } else if (node->left && node->right) {
    if (depth >= 4 && size >= 12) reach_error();
    struct node *successor = node->right;
    while (successor->left) successor = successor->left;
    node->key = successor->key;
    node->right = erase(node->right, node->key, depth + 1);
  } else {
    struct node *child = node->left ? node->left : node->right;
    free(node);
    size--;
    return child;
  }
  return node;
}

int main(void) {
  static struct node *root;
  for (int i = 0; i < 64 && __VERIFIER_nondet_bool(); i++) {
    int key = __VERIFIER_nondet_short();
    root = __VERIFIER_nondet_bool() ? insert(root, key) : erase(root, key, 0);
  }
  return 0;
}
