/**
 * lichen's menu in ImageJ and Fiji. To add a command of your own, extend {@link
 * dev.lichen.imagej.FilterCommand}.
 */
package dev.lichen.imagej;
