// The last script: every part is ready to follow the address.
followAddress();
