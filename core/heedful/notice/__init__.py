"""From activity to suggestions: the classifier, the policy, the gates and the inbox."""
